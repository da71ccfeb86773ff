import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { createParser } from "eventsource-parser";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** An OpenCode server's HTTP API. It does not use `fetch`, which gives up on a reply after five minutes. */
export class Api {
  constructor(
    private readonly url: string,
    private readonly auth: string | undefined,
    private readonly directory: string,
  ) {}

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const reply = await text(await this.request(method, path, body));
    return reply ? JSON.parse(reply) : (undefined as T);
  }

  /** Resolves, with a function that ends the subscription, once the server is sending events. */
  async subscribe<Event>(path: string, onEvent: (event: Event) => void, onEnd: () => void): Promise<() => void> {
    const stream = (await this.request("GET", path)).setEncoding("utf8");
    const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data)) });
    stream.on("data", (chunk: string) => parser.feed(chunk));
    stream.on("error", () => {}).on("close", onEnd);
    await once(stream, "data");
    return () => stream.off("close", onEnd).destroy();
  }

  private async request(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const { request } = await (this.url.startsWith("https:") ? import("node:https") : import("node:http"));
    const headers = { "content-type": "application/json", "x-opencode-directory": encodeURIComponent(this.directory) };
    const sent = request(this.url.replace(/\/$/, "") + path, {
      method,
      headers,
      agent: false,
      ...(this.auth && { auth: this.auth }),
    });
    sent.on("error", () => {}).end(body && JSON.stringify(body));
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    const status = response.statusCode ?? 0;
    if (status >= 400)
      throw new ApiError(status, `OpenCode answered ${status} to ${method} ${path}: ${await text(response)}`);
    return response;
  }
}
