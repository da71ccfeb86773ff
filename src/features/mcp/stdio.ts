import { once } from "node:events";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { type SpawnOptions, type Supervised, supervise } from "../../core/system/processes.ts";

const KEPT_STDERR = 1000;

/** Like the SDK's stdio transport, but the server and all that it starts end with Belay, even after `kill -9`. */
export class SupervisedTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server wrote to stderr, which says why it died. */
  lastWords = "";
  private process?: Supervised;

  constructor(
    private readonly command: string,
    private readonly args: string[],
    private readonly options: SpawnOptions,
  ) {}

  async start(): Promise<void> {
    this.process = supervise(this.command, this.args, this.options);
    const { child } = this.process;
    const buffer = new ReadBuffer();
    child.stdout.on("data", (chunk: Buffer) => {
      try {
        buffer.append(chunk);
      } catch (error) {
        this.lastWords = String(error);
        return void this.close();
      }
      this.drain(buffer);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.lastWords = (this.lastWords + text).slice(-KEPT_STDERR);
    });
    child.once("close", () => this.onclose?.());
    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.process?.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.process?.child.stdin.end();
    await this.process?.stop();
  }

  private drain(buffer: ReadBuffer): void {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        // Servers do log to stdout. Such a line is skipped.
        this.onerror?.(error as Error);
      }
    }
  }
}
