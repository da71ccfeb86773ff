import { EventEmitter, once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { chatCompletions } from "./wire/chat.ts";
import type { Answer, ToolUse, WireFormat } from "./wire/format.ts";
import { messages } from "./wire/messages.ts";
import { responses } from "./wire/responses.ts";

const FORMATS: Record<string, WireFormat> = {
  "/v1/chat/completions": chatCompletions,
  "/v1/messages": messages,
  "/v1/responses": responses,
};
/** How the hosts ask for a summary while they still offer their tools. */
const SUMMARY_REQUEST =
  /You MUST summarize|Update the existing checkpoint|create a detailed summary of|CONTEXT CHECKPOINT COMPACTION/;

type Body = { model: string } & Record<string, unknown>;

export interface ModelRequest {
  body: Body;
  tools: string[];
  /** The text of all messages, and of those since the model last spoke. */
  text: string;
  news: string;
  receivedAt: number;
  answeredAt?: number;
}

/** Text, one tool call, several `calls`, or an HTTP error `status` with `text` as its message. */
export type Reply = Partial<ToolUse> & {
  text?: string;
  calls?: ToolUse[];
  status?: number;
  headers?: Record<string, string>;
  thinking?: Answer["thinking"];
  inputTokens?: number;
  /** Before the reply's last events, the connection is dropped, is closed in good order, or goes silent. */
  cut?: "dropped" | "closed" | "silent";
};
type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** A stand-in for a model: a server on loopback that answers from a script, in three wire formats. */
export class ScriptedModel {
  /** An agent's requests. Those for titles and summaries are in `asides`. */
  readonly requests: ModelRequest[] = [];
  readonly asides: ModelRequest[] = [];
  aside: Step = { text: "Summary." };
  /** Turns each scripted call into the form that the host expects. */
  translate = (call: ToolUse): ToolUse => call;
  url = "";
  private steps: Step[] = [{ text: "Done." }];
  private calls = 0;
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private readonly server = createServer((request, response) => {
    const format = FORMATS[String(request.url?.split("?")[0])];
    if (!format || request.method !== "POST") return void response.writeHead(404).end();
    json(request)
      .then((body) => this.answer(format, body as Body, response))
      .catch((error) => response.writeHead(400).end(JSON.stringify({ error: { message: String(error) } })));
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${(model.server.address() as AddressInfo).port}`;
    return model;
  }

  /** Each step answers one request, and the last answers all the rest. */
  script(...steps: Step[]): void {
    this.steps = steps;
  }

  /** The request with this index, or the first that matches, once it has arrived. */
  async request(which: number | ((request: ModelRequest) => boolean)): Promise<ModelRequest> {
    for (;;) {
      const found = typeof which === "number" ? this.requests[which] : this.requests.find(which);
      if (found) return found;
      await once(this.arrivals, "request");
    }
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, "close");
  }

  private async answer(format: WireFormat, body: Body, response: ServerResponse): Promise<void> {
    const { tools, messages } = format.read(body as never);
    const texts = messages.map(({ text }) => text);
    const request: ModelRequest = {
      body,
      tools,
      text: texts.join("\n"),
      news: texts.slice(messages.findLastIndex(({ fromModel }) => fromModel) + 1).join("\n"),
      receivedAt: performance.now(),
    };
    const isAside = !request.tools.length || SUMMARY_REQUEST.test(request.news);
    (isAside ? this.asides : this.requests).push(request);
    this.arrivals.emit("request");
    const step = isAside ? this.aside : ((this.steps.length > 1 ? this.steps.shift() : this.steps[0]) ?? {});
    this.stream(format, typeof step === "function" ? await step(request) : step, request, response);
    request.answeredAt = performance.now();
  }

  private stream(format: WireFormat, reply: Reply, request: ModelRequest, response: ServerResponse): void {
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return void response.end(JSON.stringify({ error: { message: reply.text ?? "Scripted error" } }));
    }
    const calls = (reply.calls ?? (reply.tool ? [reply as ToolUse] : [])).map((call) => ({
      ...this.translate({ ...call, args: call.args ?? {} }),
      id: `call_${++this.calls}`,
    }));
    const inputTokens = reply.inputTokens ?? Math.ceil(request.text.length / 4);
    response.writeHead(200, { "content-type": "text/event-stream" });
    const { text, thinking, cut } = reply;
    const events = format.write({ model: request.body.model, text, thinking, calls, inputTokens, outputTokens: 10 });
    if (!cut) return void response.end(events);
    response.write(`${events.split("\n\n").slice(0, -3).join("\n\n")}\n\n`, () => {
      if (cut === "dropped") response.destroy();
      if (cut === "closed") response.end();
    });
  }
}
