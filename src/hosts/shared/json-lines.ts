import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import { withinLimit } from "../../core/dispatcher.ts";
import { log } from "../../core/system/log.ts";
import { type SpawnOptions, supervise } from "../../core/system/processes.ts";
import { lastWords, requireProgram } from "./program.ts";

/** How long a host gets to store the end of a turn before it is stopped. */
export const GRACE_MS = 2000;

/** A headless host that speaks one JSON message a line on its standard streams. */
export abstract class JsonLines<Message> {
  /** Resolves, with the last words of the program, once it is gone. */
  readonly ended: Promise<string>;
  readonly stop: () => Promise<void>;
  /** `handle` emits each reply here, under the id of its request. */
  protected readonly replies = new EventEmitter();
  private readonly input: Writable;

  constructor(name: string, args: string[], options: SpawnOptions) {
    const { child, stop } = supervise(requireProgram(name, options.env), args, options);
    this.input = child.stdin;
    this.stop = stop;
    this.ended = lastWords(name, child, child.stderr);
    createInterface({ input: child.stdout }).on("line", (line) => {
      try {
        this.handle(JSON.parse(line));
      } catch (error) {
        log(`Cannot follow ${name}`, error);
      }
    });
  }

  /** Ends its input, and stops it if it does not then exit. */
  async close(): Promise<void> {
    this.input.end();
    await withinLimit(this.ended, GRACE_MS).catch(() => {});
    await this.stop();
  }

  protected abstract handle(message: Message): void;

  protected send(message: object): void {
    this.input.write(`${JSON.stringify(message)}\n`);
  }

  /** Sends a message with a new id, and gives the reply. Rejects if the host ends first. */
  protected async request<Reply>(messageWith: (id: string) => object): Promise<Reply> {
    const id = randomUUID();
    this.send(messageWith(id));
    const lost = this.ended.then((reason) => Promise.reject(new Error(reason)));
    const [reply] = await Promise.race([once(this.replies, id), lost]);
    return reply;
  }
}
