import { basename, dirname, relative, sep } from "node:path";
import picomatch from "picomatch";
import { coreSettings } from "../../core/config/schema.ts";
import type { Project } from "../../core/project.ts";
import { FrontMatter } from "../../core/prompts/front-matter.ts";
import type { HostSkill } from "../../core/prompts/host-files.ts";
import { placesOf } from "../../core/prompts/places.ts";
import { type PromptFile, PromptFiles } from "../../core/prompts/prompt-files.ts";
import { contains, slashedRoute } from "../../core/system/paths.ts";
import { oncePer } from "../../core/util/once-per.ts";
import { messageOf, suggest } from "../../core/util/text.ts";
import { claudeCodeSettings, enabledPlugins, type PluginPlace, pluginPlaces } from "../claude-code/index.ts";
import { builtInSkills } from "./built-in/index.ts";
import { CONFIG, type Configured, configured } from "./configured.ts";
import { asObject, skillSettings } from "./settings.ts";
import { type Skill, skillFrom } from "./skill.ts";

const SKILL_FOLDERS = [".belay/skills", ".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"];
const COMMAND_FOLDERS = [
  ".belay/commands",
  ".opencode/commands",
  ".opencode/command",
  ".claude/commands",
  ".agents/commands",
];

/** The skills and commands of a project. */
export const libraryOf = oncePer((project: Project) => new Library(project));

class Library {
  /** Faults in the files, for the user. */
  readonly problems = new Set<string>();
  private readonly report = (problem: string): void => void this.problems.add(problem);
  private readonly files: PromptFiles<Skill>;
  private byName = new Map<string, Skill>();
  private adopted: Skill[] = [];

  constructor(private readonly project: Project) {
    this.files = new PromptFiles(project.root, this.report);
    this.refresh();
  }

  /** All that are switched on, strongest first. */
  get all(): Skill[] {
    return [...this.byName.values()];
  }

  find(name: string): Skill | undefined {
    return this.byName.get(name.trim().replace(/^\//, "").toLowerCase());
  }

  /** Throws, naming the nearest, if there is no such skill. */
  get(name: string): Skill {
    const skill = this.find(name) ?? this.refresh().find(name);
    if (!skill) throw new Error(`There is no skill "${name}". ${suggest(name, [...this.byName.keys()])}`);
    return skill;
  }

  /** Picks up the files that were added or changed. */
  refresh(): this {
    const { project } = this;
    const { claude_code } = project.config.read(claudeCodeSettings);
    const plugins = enabledPlugins(project, this.report);
    const { sources, definitions } = configured(project);
    const places = (kinds: string[], key: "skills" | "commands"): PluginPlace[] =>
      [...placesOf(project, kinds), ...pluginPlaces(plugins, key)] //
        .filter(({ kind }) => claude_code[key] || !kind.startsWith(".claude"));
    const found = [
      ...[...places(SKILL_FOLDERS, "skills"), ...sources].flatMap((place) => this.skillsIn(place)),
      ...places(COMMAND_FOLDERS, "commands").flatMap((place) => this.commandsIn(place)),
    ].sort((a, b) => Number(b.fromRepository) - Number(a.fromRepository));
    const below = [...found, ...builtInSkills, ...this.adopted];
    this.byName = new Map();
    for (const skill of [...definitions.flatMap((entry) => this.defined(entry, below)), ...below]) {
      const key = skill.name.toLowerCase();
      if (!this.byName.has(key) && this.isOn(skill)) this.byName.set(key, skill);
    }
    return this;
  }

  /** Takes in the skills that only the host knows, such as another plugin's. Gives those that are new. */
  adopt(skills: HostSkill[]): Skill[] {
    const searched = placesOf(this.project, SKILL_FOLDERS);
    const unknown = skills.filter(
      ({ name, file }) => !this.find(name) && !searched.some(({ path }) => file && contains(path, file)),
    );
    const origin = { kind: "host" };
    this.adopted = unknown.flatMap(({ name, description, file, body }) => {
      const fromRepository = Boolean(file && contains(this.project.root, file));
      if (file) return this.files.read({ path: file, fromRepository }, (read) => skillFrom(name, read, origin)) ?? [];
      const frontMatter = new FrontMatter({ description });
      return body ? skillFrom(name, { body, fromRepository, frontMatter }, origin) : [];
    });
    if (this.adopted.length) this.refresh();
    return this.adopted.filter((skill) => this.find(skill.name) === skill);
  }

  private skillsIn(place: PluginPlace & { glob?: string }): Skill[] {
    const wanted = picomatch(place.glob ?? "**", { dot: true });
    const found = this.files
      .find(place, /^skill\.md$/i, { shallowest: true })
      .filter(({ path }) => !place.glob || wanted(slashedRoute(place.path, path)));
    const nameOf = ({ frontMatter, path }: PromptFile): string => frontMatter.text("name") ?? basename(dirname(path));
    return this.files.readAll(found, (file) => skillFrom(nameOf(file), file, place));
  }

  private commandsIn(place: PluginPlace): Skill[] {
    return this.files.readAll(this.files.find(place, /\.md$/i), (file) => {
      const route = (relative(place.path, file.path) || basename(file.path)).slice(0, -".md".length);
      const name = route.replaceAll(sep, place.kind.startsWith(".opencode") ? "/" : ":");
      return skillFrom(name, file, { ...place, isCommand: true });
    });
  }

  /** A skill that the config defines, or whose settings it changes. */
  private defined(entry: Configured["definitions"][number], others: Skill[]): Skill[] {
    const { name, definition, from, file } = entry;
    const origin = { kind: CONFIG };
    const base = from
      ? this.files.read(from, (read) => skillFrom(name, read, origin))
      : others.find((skill) => skill.name === name);
    const body = definition.template ?? base?.body ?? "";
    const frontMatter = new FrontMatter({ ...base?.frontMatter.data, ...definition });
    const fromRepository = entry.fromRepository || Boolean(base?.fromRepository);
    try {
      const skill = skillFrom(name, { path: base?.file, body, frontMatter, fromRepository }, origin);
      return [{ ...skill, file: skill.file ?? file, plugin: base?.plugin }];
    } catch (error) {
      if (!definition.disable) this.report(`skills.${name} in ${file} is skipped: ${messageOf(error)}.`);
      return [];
    }
  }

  private isOn({ name, isCommand }: Skill): boolean {
    const { config } = this.project;
    const among = (names: string[]): boolean => names.some((each) => each.toLowerCase() === name.toLowerCase());
    if (isCommand) return !among(config.read(coreSettings).disabled_commands);
    const { skills, disabled_skills } = config.read(skillSettings);
    const { enable = [], disable = [], [name]: own } = asObject(skills);
    if (own === false || (typeof own === "object" && own.disable)) return false;
    return !among([...disabled_skills, ...disable]) && (!enable.length || among(enable));
  }
}
