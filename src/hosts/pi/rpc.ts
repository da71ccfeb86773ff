import type { LaunchOptions } from "../driver.ts";
import { JsonLines } from "../shared/json-lines.ts";

type Reply<Data> = { type: "response"; id: string; success: boolean; error?: string; data: Data };
type Message =
  | Reply<unknown>
  | { type: "extension_ui_request"; id: string; method: string; title: string; message?: string }
  | { type: "extension_error"; error: string }
  | { type: "agent_settled" };

/** A headless Pi that takes commands and shows its dialogs. */
export class Rpc extends JsonLines<Message> {
  private fault?: string;

  constructor(
    program: string,
    args: string[],
    private readonly options: LaunchOptions,
  ) {
    super(program, ["--mode", "rpc", ...args], { cwd: options.directory, env: options.env });
  }

  async call<Data>(type: string, fields: object = {}): Promise<Data> {
    const { success, error, data } = await this.request<Reply<Data>>((id) => ({ id, type, ...fields }));
    if (!success) throw new Error(error);
    return data;
  }

  async prompt(message: string): Promise<void> {
    await this.call("prompt", { message, streamingBehavior: "steer" });
  }

  protected handle(message: Message): void {
    if (message.type === "response") this.replies.emit(message.id, message);
    if (message.type === "extension_error") this.fault = message.error;
    if (message.type === "agent_settled") this.options.onTurnEnd(this.fault);
    if (message.type !== "extension_ui_request" || !["confirm", "select", "input", "editor"].includes(message.method))
      return;
    const { id, method, title: action, message: resource = "" } = message;
    const confirmed =
      method === "confirm" && this.options.approve({ action, resources: [resource], isEdit: action === "edit" });
    this.send({ type: "extension_ui_response", id, ...(confirmed ? { confirmed } : { cancelled: true }) });
  }
}
