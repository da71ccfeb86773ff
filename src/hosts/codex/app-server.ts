import type { SpawnOptions } from "../../core/system/processes.ts";
import { ABOUT, PLUGIN_ID } from "../hooks/plugin.ts";
import { JsonLines } from "../shared/json-lines.ts";

interface Message<Result = unknown> {
  id?: number | string;
  method?: string;
  params: never;
  result: Result;
  error?: { message: string };
}

export interface ListedHook {
  key: string;
  pluginId: string | null;
  enabled: boolean;
  currentHash: string;
  trustStatus: string;
}

/** By method, what to do with Codex's notifications and how to answer its requests. */
export type Listeners = Record<string, (params: never) => unknown>;

/** `codex app-server`, the interface that Codex's own front ends use. */
export class AppServer extends JsonLines<Message> {
  private constructor(
    options: SpawnOptions,
    private readonly listeners: Listeners,
  ) {
    super("codex", ["app-server"], options);
  }

  static async start(options: SpawnOptions, listeners: Listeners = {}): Promise<AppServer> {
    const server = new AppServer(options, listeners);
    await server.call("initialize", { clientInfo: { name: ABOUT.name, version: ABOUT.version } });
    server.send({ method: "initialized" });
    return server;
  }

  async call<Result>(method: string, params: object): Promise<Result> {
    const { result, error } = await this.request<Message<Result>>((id) => ({ id, method, params }));
    if (error) throw new Error(error.message);
    return result;
  }

  async belayHooks(directory: string): Promise<ListedHook[]> {
    const { data } = await this.call<{ data: { hooks: ListedHook[] }[] }>("hooks/list", { cwds: [directory] });
    return data.flatMap(({ hooks }) => hooks).filter(({ pluginId }) => pluginId === PLUGIN_ID);
  }

  protected handle(message: Message): void {
    const { id, method, params } = message;
    if (!method) return void this.replies.emit(String(id), message);
    const result = this.listeners[method]?.(params);
    if (id === undefined) return;
    this.send(result ? { id, result } : { id, error: { code: -32601, message: "Nobody can answer this." } });
  }
}
