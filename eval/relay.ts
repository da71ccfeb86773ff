import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, watch } from "node:fs";
import { join, resolve } from "node:path";
import { writeFileSync } from "atomically";
import { packageRoot } from "../src/core/system/paths.ts";
import { type ModelRequest, type Reply, ScriptedModel } from "../src/demo/scripted-model.ts";
import { type ChatBody, Transcript } from "./transcript.ts";

/** A model server on loopback that writes each request to a file, and waits for the reply in another. */
export class Relay {
  private readonly transcript = new Transcript();
  private readonly awaited = new Set<string>();
  private readonly changes;
  private count = 0;

  private constructor(
    private readonly folder: string,
    private readonly server: ScriptedModel,
  ) {
    this.changes = watch(folder).setMaxListeners(0);
    server.aside = (request) => this.ask(request);
    server.script(server.aside);
  }

  static async open(mailbox: string): Promise<Relay> {
    const folder = resolve(mailbox);
    mkdirSync(folder, { recursive: true });
    if (readdirSync(folder).length) throw new Error(`The mailbox ${folder} must be empty.`);
    writeFileSync(join(folder, "pid"), String(process.pid));
    copyFileSync(join(packageRoot(), "eval", "mailbox.mjs"), join(folder, "mailbox.mjs"));
    return new Relay(folder, await ScriptedModel.start());
  }

  get url(): string {
    return this.server.url;
  }

  /** Closes the requests of a host that has gone. */
  withdrawRequests(): void {
    for (const file of this.awaited) writeFileSync(file, "{}");
  }

  async close(): Promise<void> {
    writeFileSync(join(this.folder, "ended"), "");
    this.changes.close();
    await this.server.close();
  }

  private async ask({ body }: ModelRequest): Promise<Reply> {
    const number = ++this.count;
    const stem = join(this.folder, String(number).padStart(4, "0"));
    const replyFile = `${stem}.reply.json`;
    this.awaited.add(replyFile);
    writeFileSync(`${stem}.request.txt`, this.transcript.show(number, body as unknown as ChatBody));
    while (!existsSync(replyFile)) await once(this.changes, "change");
    this.awaited.delete(replyFile);
    return JSON.parse(readFileSync(replyFile, "utf8"));
  }
}
