import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { realPath } from "../../core/system/files.ts";
import { contains } from "../../core/system/paths.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { formatHits, type Hit } from "./anchors.ts";

const MAX_HITS = 200;

/** One tool call's way to the files of its session's tree, within the host's rules on reading. */
export class FileAccess {
  readonly root: string;
  readonly directory: string;
  /** So that the host is asked once for each file. */
  private readonly permits = new Map<string, Promise<void>>();

  constructor(
    readonly belay: Belay,
    readonly context: ToolContext,
  ) {
    this.root = belay.rootOf(context.session);
    this.directory = belay.directoryOf(context.session);
  }

  readonly nameOf = (path: string): string => this.belay.nameFor(this.context.session, path);

  /** The real path of the file or folder that an argument names. Throws unless the model may read it. */
  async open(name: string): Promise<string> {
    const path = resolve(this.directory, name);
    const real = realPath(path);
    if (!contains(this.root, real)) throw new Error(`${name} is outside the project.`);
    for (const each of [path, real]) {
      if (!this.permits.has(each)) this.permits.set(each, this.context.permit({ kind: "read", path: each }));
      await this.permits.get(each);
    }
    if (!statSync(real, { throwIfNoEntry: false })) throw new Error(`${name} does not exist.`);
    return real;
  }

  async openFile(name: string): Promise<string> {
    const path = await this.open(name);
    if (!statSync(path).isFile()) throw new Error(`${this.nameOf(path)} is not a file. Name one of its files.`);
    return path;
  }

  /** Those of the files that the model may read. */
  async readable(files: string[]): Promise<Set<string>> {
    const allowed = new Set<string>();
    for (const file of new Set(files)) {
      this.context.signal.throwIfAborted();
      if (await this.open(file).catch(() => false)) allowed.add(file);
    }
    return allowed;
  }

  /** Hits by file, with their anchored lines where the model may read them. */
  async list(hits: Hit[], limit = MAX_HITS): Promise<string> {
    const allowed = await this.readable(hits.slice(0, limit).map(({ file }) => file));
    // A note may quote the file.
    const quiet = hits.map((hit) =>
      allowed.has(hit.file) || !contains(this.root, hit.file) ? hit : { ...hit, note: undefined },
    );
    return formatHits(this.belay, this.context.session, quiet, allowed, limit);
  }
}

/** A tool's `execute`, for one that reads files. */
export const withAccess =
  <Input, Result>(belay: Belay, execute: (access: FileAccess, args: Input) => Result) =>
  (args: Input, context: ToolContext): Result =>
    execute(new FileAccess(belay, context), args);
