import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { readText } from "../system/files.ts";
import { contains } from "../system/paths.ts";
import { messageOf } from "../util/text.ts";
import { type Markdown, parseFrontMatter } from "./front-matter.ts";

const MAX_BYTES = 2_000_000;
const MAX_DEPTH = 8;
const ENV_FILE = /^\.env(?!.*\.(example|sample|template)$)(rc$|\.|$)|\.env$/i;
/** These lie inside a repository too when the home folder is one. */
const SECRET_NAMES = [".git", ".ssh", ".aws", ".gnupg", ".kube", ".docker", ".netrc", ".npmrc", ".git-credentials"];

/** A file or folder that holds prompts. */
export interface Place {
  path: string;
  /** The repository supplies it, so it reaches nothing outside and runs nothing without trust. */
  fromRepository: boolean;
}

export type Report = (problem: string) => void;

export type PromptFile = Place & Markdown;

/** Throws unless a repository's prompt may bring in this path, which exists. */
export function checkConfined(root: string, path: string): void {
  const real = realpathSync.native(path);
  if (!contains(root, real)) throw new Error("it leads outside the repository");
  const isSecret =
    ENV_FILE.test(basename(real)) ||
    relative(root, real)
      .split(sep)
      .some((name) => SECRET_NAMES.includes(name));
  if (isSecret) throw new Error("it may hold secrets");
}

/** Finds and reads Markdown files of one kind, such as rules. A bad file is reported and spoils no other. */
export class PromptFiles<Item> {
  private readonly cache = new Map<string, { stamp: string; item: Item }>();

  constructor(
    private readonly root: string,
    private readonly report: Report,
  ) {}

  /** What `build` makes of the file, which is read again only once it has changed. */
  read(place: Place, build: (file: PromptFile) => Item): Item | undefined {
    return this.attempt(place.path, () => {
      const stats = statSync(place.path, { throwIfNoEntry: false });
      if (!stats?.isFile()) return undefined;
      const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size} ${place.fromRepository}`;
      const cached = this.cache.get(place.path);
      if (cached?.stamp === stamp) return cached.item;
      if (place.fromRepository) checkConfined(this.root, place.path);
      if (stats.size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 1e6} MB`);
      const item = build({ ...place, ...parseFrontMatter(readText(place.path) ?? "") });
      this.cache.set(place.path, { stamp, item });
      return item;
    });
  }

  readAll(places: Place[], build: (file: PromptFile) => Item): Item[] {
    return places.flatMap((place) => this.read(place, build) ?? []);
  }

  /** The files beneath a place whose names match, in order. With `shallowest`, a match ends the search of its folder. */
  find({ path, fromRepository }: Place, pattern: RegExp, { shallowest = false } = {}): Place[] {
    const visited = new Set<string>();
    const visit = (entry: string, depth: number): string[] =>
      this.attempt(entry, () => {
        const stats = statSync(entry, { throwIfNoEntry: false });
        if (!stats?.isDirectory()) return stats && pattern.test(basename(entry)) ? [entry] : [];
        const real = realpathSync.native(entry);
        if (visited.has(real)) return [];
        visited.add(real);
        if (fromRepository) checkConfined(this.root, entry);
        if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} folders deep`);
        const children = readdirSync(entry, { withFileTypes: true })
          .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
          .sort((a, b) => (a.name < b.name ? -1 : 1));
        const matches = children.filter(({ name }) => pattern.test(name));
        return (shallowest && matches.length ? matches : children).flatMap((child) => {
          if (!child.isFile()) return visit(join(entry, child.name), depth + 1);
          return pattern.test(child.name) ? join(entry, child.name) : [];
        });
      }) ?? [];
    return visit(path, 0).map((file) => ({ path: file, fromRepository }));
  }

  private attempt<T>(path: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOTDIR") this.report(`${path} is skipped: ${messageOf(error)}.`);
      return undefined;
    }
  }
}
