import picomatch from "picomatch";
import { contentKey } from "../../core/prompts/delivered.ts";
import type { PromptFile } from "../../core/prompts/prompt-files.ts";

const MAX_GLOB_LENGTH = 1000;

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
  const globs = ["globs", "glob", "paths", "applyTo"].flatMap((key) => frontMatter.list(key));
  if (globs.some((glob) => glob.length > MAX_GLOB_LENGTH))
    throw new Error(`a glob has over ${MAX_GLOB_LENGTH} characters`);
  const always = frontMatter.flag("alwaysApply") ?? (!globs.length && ALWAYS_BY_DEFAULT.includes(kind));
  const excluding = globs.filter(excludes);
  const including = globs.filter((glob) => !excludes(glob));
  const match = (paths: string[]): string | undefined => {
    const hits = (glob: string): boolean => paths.some((each) => patternOf(glob).test(each));
    const taken = including.length ? including.find(hits) : excluding.length ? "**" : undefined;
    return taken && (excluding.find(hits) ?? taken);
  };
  return { path, fromRepository, body, bodyLine, kind, key: contentKey(body), always, globs, match };
}

export const excludes = (glob: string): boolean => /^!(?!\()/.test(glob);

const patterns = new Map<string, RegExp>();

/** A glob without a slash matches a name at any depth, and one that names a folder matches all beneath it. */
function patternOf(glob: string): RegExp {
  const known = patterns.get(glob);
  if (known) return known;
  const plain = (excludes(glob) ? glob.slice(1) : glob)
    .replace(/\\(?=[\w*.])/g, "/")
    .replace(/\/$/, "")
    .replace(/,\s+/g, ",")
    // Folders such as `(admin)` are names, not groups.
    .replace(/(?<![@?+*!\\])\(([^()|]*)\)/g, "\\($1\\)");
  const anchored = plain.includes("/") ? plain.replace(/^\.?\//, "") : `**/${plain}`;
  const globs = /\*[^/]*$/.test(plain) ? [anchored] : [anchored, `${anchored}/**`];
  const pattern = new RegExp(globs.map((each) => picomatch.makeRe(each, { dot: true }).source).join("|"));
  patterns.set(glob, pattern);
  return pattern;
}
