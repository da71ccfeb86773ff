import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { LaunchOptions } from "../driver.ts";
import { converse, type JsonLines } from "../shared/program.ts";

type Message =
  | { type: "response"; id: string; success: boolean; error?: string; data?: unknown }
  | { type: "extension_ui_request"; id: string; method: string; title: string; message?: string }
  | { type: "extension_error"; error: string }
  | { type: "agent_settled" };

/** A headless Pi that takes commands and shows its dialogs on its standard streams. */
export class Rpc {
  readonly process: JsonLines;
  private readonly responses = new EventEmitter();
  private fault?: string;

  constructor(
    program: string,
    args: string[],
    private readonly options: LaunchOptions,
  ) {
    const spawn = { cwd: options.directory, env: options.env };
    this.process = converse<Message>(program, ["--mode", "rpc", ...args], spawn, (message) => this.handle(message));
  }

  async call<Data>(type: string, fields: object = {}): Promise<Data> {
    const id = randomUUID();
    this.process.send({ id, type, ...fields });
    const lost = this.process.ended.then((error) => [{ success: false, error }]);
    const [{ success, error, data }] = await Promise.race([once(this.responses, id), lost]);
    if (!success) throw new Error(error);
    return data;
  }

  async prompt(message: string): Promise<void> {
    await this.call("prompt", { message, streamingBehavior: "steer" });
  }

  close(): Promise<void> {
    return this.process.close();
  }

  private handle(message: Message): void {
    if (message.type === "response") this.responses.emit(message.id, message);
    if (message.type === "extension_error") this.fault = message.error;
    if (message.type === "agent_settled") this.options.onTurnEnd(this.fault);
    if (message.type !== "extension_ui_request" || !["confirm", "select", "input", "editor"].includes(message.method))
      return;
    const { id, method, title: action, message: resource = "" } = message;
    const confirmed =
      method === "confirm" && this.options.approve({ action, resources: [resource], isEdit: action === "edit" });
    this.process.send({ type: "extension_ui_response", id, ...(confirmed ? { confirmed } : { cancelled: true }) });
  }
}
