import type { FileAccess } from "../edit/index.ts";
import { sourceFiles } from "../syntax/index.ts";
import type { Launch } from "./daemon/protocol.ts";
import { LanguageServers } from "./language-servers.ts";

/** Some servers know only the files that are open, so those that mention a name are opened: this many at most. */
const MAX_OPENED = 100;

/** A tool call's questions to the main server of one file. Throws if there is none. */
export class Questions {
  readonly launch: Launch;
  private readonly servers: LanguageServers;

  constructor(
    private readonly access: FileAccess,
    private readonly file: string,
  ) {
    this.servers = new LanguageServers(access.belay, access.context.session);
    const [launch] = this.servers.serving(file);
    if (!launch) throw new Error(this.servers.whyNone(file));
    this.launch = launch;
  }

  /** Sends a request. `name` is the symbol whose uses the answer must cover. */
  async ask<Result>(method: string, params: object, name?: string): Promise<Result | null> {
    const { file, launch, access } = this;
    const others = name ? (await this.mentioning(name)).slice(0, MAX_OPENED) : [];
    return this.servers.run(launch, { kind: "request", file, others, method, params }, access.context.signal);
  }

  mentioning(name: string): Promise<string[]> {
    return sourceFiles(this.launch.root, { extensions: this.launch.extensions, words: [name] });
  }
}
