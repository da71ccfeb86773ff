import type { ToolContext } from "../../core/tools/tool.ts";
import { sourceFiles } from "../syntax/index.ts";
import type { Launch } from "./daemon/protocol.ts";
import type { LanguageServers } from "./language-servers.ts";

/** Some servers know only the files that are open, so those that mention a name are opened: this many at most. */
const MAX_OPENED = 100;

/** A tool call's questions to the main server of one file. Throws if there is none. */
export class Questions {
  readonly launch: Launch;

  constructor(
    private readonly servers: LanguageServers,
    private readonly context: ToolContext,
    private readonly file: string,
  ) {
    const [launch] = servers.serving(file, context.session);
    if (!launch) throw new Error(servers.whyNone(file));
    this.launch = launch;
  }

  /** Sends a request. `name` is the symbol whose uses the answer must cover. */
  async ask<Result>(method: string, params: object, name?: string): Promise<Result | null> {
    const others = name ? await this.mentioning(name) : [];
    const files = [...new Set([this.file, ...others.slice(0, MAX_OPENED)])];
    return this.servers.request(this.launch, files, method, params, this.context.signal);
  }

  mentioning(name: string): Promise<string[]> {
    return sourceFiles(this.launch.root, { extensions: this.launch.extensions, words: [name] });
  }
}
