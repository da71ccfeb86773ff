import type { SpawnOptions } from "../../core/system/processes.ts";
import { ABOUT, PLUGIN_ID } from "../hooks/plugin.ts";
import { converse, type JsonLines } from "../shared/program.ts";

interface Message {
  id?: number | string;
  method?: string;
  params: never;
  result: never;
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
export class AppServer {
  readonly process: JsonLines;
  private readonly waiting = new Map<unknown, (message: Message) => void>();
  private nextId = 0;

  private constructor(options: SpawnOptions, listeners: Listeners) {
    this.process = converse<Message>("codex", ["app-server"], options, (message) => {
      const { id, method, params } = message;
      if (!method) return this.waiting.get(id)?.(message);
      const result = listeners[method]?.(params);
      if (id === undefined) return;
      this.process.send(result ? { id, result } : { id, error: { code: -32601, message: "Nobody can answer this." } });
    });
  }

  static async start(options: SpawnOptions, listeners: Listeners = {}): Promise<AppServer> {
    const server = new AppServer(options, listeners);
    await server.call("initialize", { clientInfo: { name: ABOUT.name, version: ABOUT.version } });
    server.process.send({ method: "initialized" });
    return server;
  }

  call<Result>(method: string, params: object): Promise<Result> {
    return new Promise((resolve, reject) => {
      const id = ++this.nextId;
      this.waiting.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      void this.process.ended.then((reason) => reject(new Error(reason)));
      this.process.send({ id, method, params });
    });
  }

  async belayHooks(directory: string): Promise<ListedHook[]> {
    const { data } = await this.call<{ data: { hooks: ListedHook[] }[] }>("hooks/list", { cwds: [directory] });
    return data.flatMap(({ hooks }) => hooks).filter(({ pluginId }) => pluginId === PLUGIN_ID);
  }
}
