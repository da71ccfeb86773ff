import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname } from "node:path";
import type { Project } from "../../core/project.ts";
import { foldersUpFrom, type KnownPlace, placeIn, userPlace } from "../../core/prompts/places.ts";
import { PromptFiles, type Report } from "../../core/prompts/prompt-files.ts";
import { contains, slashedRoute } from "../../core/system/paths.ts";
import { excludes } from "./glob.ts";
import { type Rule, ruleFrom } from "./rule.ts";

export const AGENTS = "AGENTS.md";

/** Strongest first. */
const IN_PROJECT = [
  ".belay/rules",
  ".omo/rules",
  ".claude/rules",
  ".cursor/rules",
  ".github/instructions",
  ".github/copilot-instructions.md",
  ".sisyphus/rules",
  AGENTS,
];

const userPlaces = (): KnownPlace[] => [
  ...[".belay/rules", ".omo/rules", ".opencode/rules"].map(userPlace),
  { ...placeIn(homedir(), ".opencode/rules"), fromRepository: false },
  ...[".claude/rules", ".sisyphus/rules"].map(userPlace),
];

export interface Verdict {
  rule: Rule;
  applies: boolean;
  /** The glob that decided, if one did. */
  glob?: string;
}

/** A project's rules. Only the folders above a file in hand are ever looked at. */
export class Rulebook {
  private readonly files: PromptFiles<Rule>;
  private readonly byFolder = new Map<string | undefined, Rule[]>();

  constructor(
    private readonly project: Project,
    report: Report,
  ) {
    this.files = new PromptFiles(project.root, report);
  }

  /** Looks at the disk again when next asked. */
  refresh(): void {
    this.byFolder.clear();
  }

  /** Every rule that could bear on a file, or on the working directory as a whole, strongest first. */
  judge(file?: string): Verdict[] {
    const { root, directory } = this.project;
    const path = file && this.inProject(file);
    const from = (folder: string): string[] =>
      path ? [contains(folder, path) ? slashedRoute(folder, path) : basename(path)] : [];
    const folders = foldersUpFrom(path ? dirname(path) : directory, root);
    const byFolder = [...folders, undefined].map((folder) => {
      // Some tools count a nested rule's globs from its own folder, and some from the root.
      const paths = [...new Set([...from(folder ?? root), ...from(root)])];
      return this.rulesOf(folder).map((rule) => {
        const glob = rule.always || !path ? undefined : rule.match(paths);
        return { rule, glob, applies: rule.always || (glob !== undefined && !excludes(glob)) };
      });
    });
    // Many times faster than `flatMap` on long lists.
    return ([] as Verdict[]).concat(...byFolder);
  }

  /** A path through a symlink to the project is the project's too. */
  private inProject(file: string): string {
    return contains(this.project.root, file) || !existsSync(file) ? file : realpathSync(file);
  }

  /** The rules kept in a folder of the project, or else the user's. */
  private rulesOf(folder: string | undefined): Rule[] {
    const known = this.byFolder.get(folder);
    if (known) return known;
    const places = folder ? IN_PROJECT.map((kind) => placeIn(folder, kind)) : userPlaces();
    const rules = places.flatMap((place) => {
      const found = this.files.find(place, place.kind === ".github/instructions" ? /\.instructions\.md$/i : /\.mdc?$/i);
      return this.files.readAll(found, (file) => ruleFrom(file, place.kind)).filter(({ body }) => body);
    });
    this.byFolder.set(folder, rules);
    return rules;
  }
}
