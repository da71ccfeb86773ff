import { contentKey } from "../../core/prompts/delivered.ts";
import type { PromptFile } from "../../core/prompts/prompt-files.ts";
import { excludes, Glob } from "./glob.ts";

const MAX_GLOB_LENGTH = 1000;
/** Besides commas, people put semicolons between globs, and spaces between such as `*.ts *.tsx`. */
const SEPARATOR = / ?; *|(?<=[\w}*]) +(?=!?\*)/;

/** In these places a rule without globs always applies. In the others, its tool leaves it to be asked for by name. */
const ALWAYS_BY_DEFAULT = [".belay/rules", ".claude/rules", ".github/copilot-instructions.md", "AGENTS.md"];

export interface Rule extends Pick<PromptFile, "path" | "fromRepository" | "body" | "bodyLine"> {
  /** The kind of place that it is in, such as `.cursor/rules`. */
  kind: string;
  /** Equal for copies. */
  key: string;
  always: boolean;
  globs: string[];
  /** The glob that takes in one of these spellings of a path, or else the one that shuts it out. */
  match(paths: string[]): string | undefined;
}

export function ruleFrom({ path, fromRepository, frontMatter, body, bodyLine }: PromptFile, kind: string): Rule {
  const globs = ["globs", "glob", "paths", "applyTo"]
    .flatMap((key) => frontMatter.list(key))
    .flatMap((item) => item.split(SEPARATOR))
    .filter(Boolean);
  if (globs.some((glob) => glob.length > MAX_GLOB_LENGTH))
    throw new Error(`a glob has over ${MAX_GLOB_LENGTH} characters`);
  const always = frontMatter.flag("alwaysApply") ?? (!globs.length && ALWAYS_BY_DEFAULT.includes(kind));
  const including = globs.filter((glob) => !excludes(glob)).map((glob) => new Glob(glob));
  const excluding = globs.filter(excludes).map((glob) => new Glob(glob));
  if (excluding.length && !including.length) including.push(new Glob("**"));
  const match = (paths: string[]): string | undefined => {
    const taken = including.find((glob) => glob.matches(paths));
    return taken && (excluding.find((glob) => glob.matches(paths)) ?? taken).text;
  };
  return { path, fromRepository, body, bodyLine, kind, key: contentKey(body), always, globs, match };
}
