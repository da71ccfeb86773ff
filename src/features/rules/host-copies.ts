import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import type { Belay } from "../../core/belay.ts";
import type { ToolCall } from "../../core/events.ts";
import { contentKey } from "../../core/prompts/delivered.ts";
import { foldersUpFrom } from "../../core/prompts/places.ts";
import { PromptFiles } from "../../core/prompts/prompt-files.ts";
import { readText } from "../../core/system/files.ts";
import { log } from "../../core/system/log.ts";
import { contains } from "../../core/system/paths.ts";
import type { Rule } from "./rule.ts";

const IMPORT = /(?:^|\s)@(\S+\.mdc?)\b/g;

interface Copy {
  path: string;
  key: string;
  imports: string[];
}

/** Knows which rules and instruction files the host sends by itself. */
export class HostCopies {
  private readonly files: PromptFiles<Copy>;
  private standing?: { paths: Set<string>; keys: Set<string>; matches(path: string): boolean };

  constructor(private readonly belay: Belay) {
    this.files = new PromptFiles(belay.root, () => {});
  }

  refresh(): void {
    this.standing = undefined;
  }

  /** Leaves out the rules that the host sends anyway, and copies of them. */
  without(rules: Rule[]): Rule[] {
    const { loads } = this.belay.host.can;
    if (!loads || !rules.length) return rules;
    if (!this.standing) {
      const { directory, root } = this.belay;
      const named = this.named();
      const paths = new Set([...foldersUpFrom(directory, root).flatMap((folder) => this.fileIn(folder)), ...named]);
      const keys = new Set(this.read([...paths]).map(({ key }) => key));
      this.standing = { paths, keys, matches: picomatch(named, { dot: true }) };
    }
    const { paths, keys, matches } = this.standing;
    const isHosts = ({ kind, path }: Rule): boolean => loads.places.includes(kind) || paths.has(path) || matches(path);
    const sent = new Set(rules.filter(isHosts).map(({ key }) => key));
    return rules.filter(({ key }) => !keys.has(key) && !sent.has(key));
  }

  /** The nested instruction files that the host sends for a call. */
  sentWith({ kind, paths }: ToolCall): Copy[] {
    if (kind !== "read") return [];
    const folders = paths.flatMap((path) => foldersUpFrom(dirname(path), this.belay.root));
    return this.read(folders.flatMap((folder) => this.sentOnRead(folder)));
  }

  /** The file, if any, that the host sends once it reads beneath this folder. */
  sentOnRead(folder: string): string[] {
    const { directory, host } = this.belay;
    const isBeneath = folder !== directory && contains(directory, folder);
    return isBeneath && host.can.loads?.instructionsOnRead ? this.fileIn(folder) : [];
  }

  /** A fault here may cost a repeat, but must not cost the rules. */
  private named(): string[] {
    try {
      return this.belay.host.can.loads?.standing?.(this.belay.directory) ?? [];
    } catch (error) {
      log("Cannot tell which instructions the host sends", error);
      return [];
    }
  }

  private fileIn(folder: string): string[] {
    const candidates = this.belay.host.can.loads?.instructions.map((name) => join(folder, name)) ?? [];
    return candidates.filter(existsSync).slice(0, 1);
  }

  private read(paths: string[], seen = new Set<string>()): Copy[] {
    return paths.flatMap((path) => {
      if (seen.has(path)) return [];
      seen.add(path);
      const copy = this.files.read({ path, fromRepository: false }, ({ body }) => ({
        path,
        key: contentKey(body),
        imports: [...body.matchAll(IMPORT)].map(([, name = ""]) => resolve(dirname(path), name)),
      }));
      return copy ? [copy, ...this.read(this.belay.host.can.loads?.imports ? copy.imports : [], seen)] : [];
    });
  }
}

/** A tool's result without the host's quotation of a file that the model already has. */
export function withoutQuoted(output: string, { path }: Copy): string {
  if (!output.includes(`${path}\n`)) return output;
  return output.replace(`${path}\n${readText(path)}`, () => `${path}\n(The same as given earlier.)`);
}
