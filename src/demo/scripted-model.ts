import { EventEmitter, once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface Body {
  model: string;
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

export interface ModelRequest {
  body: Body;
  tools: string[];
  /** The text of all messages, and of those since the model last spoke. */
  text: string;
  news: string;
  receivedAt: number;
  answeredAt?: number;
}

interface ToolUse {
  tool: string;
  args: object;
}

/** Text, one tool call, several `calls`, or an HTTP error `status` with `text` as its message. */
export type Reply = Partial<ToolUse> & { text?: string; calls?: ToolUse[]; status?: number; inputTokens?: number };
type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** A stand-in for a model: a chat-completions server on loopback that answers from a script. */
export class ScriptedModel {
  /** An agent's requests. Those for titles and summaries are in `asides`. */
  readonly requests: ModelRequest[] = [];
  readonly asides: ModelRequest[] = [];
  aside: Step = { text: "Summary." };
  url = "";
  private steps: Step[] = [{ text: "Done." }];
  private calls = 0;
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private readonly server = createServer((request, response) => {
    json(request)
      .then((body) => this.answer(body as Body, response))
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

  private async answer(body: Body, response: ServerResponse): Promise<void> {
    const texts = body.messages.map(({ content }) =>
      Array.isArray(content) ? content.map((part) => part.text).join("\n") : content,
    );
    const request: ModelRequest = {
      body,
      tools: body.tools?.map((tool) => tool.function.name) ?? [],
      text: texts.join("\n"),
      news: texts
        .slice(body.messages.findLastIndex(({ role }) => role === "assistant" || role === "system") + 1)
        .join("\n"),
      receivedAt: performance.now(),
    };
    const isAside = !request.tools.length || request.news.includes("You MUST summarize");
    (isAside ? this.asides : this.requests).push(request);
    this.arrivals.emit("request");
    const step = isAside ? this.aside : ((this.steps.length > 1 ? this.steps.shift() : this.steps[0]) ?? {});
    this.stream(typeof step === "function" ? await step(request) : step, request, response);
    request.answeredAt = performance.now();
  }

  private stream(reply: Reply, request: ModelRequest, response: ServerResponse): void {
    if (reply.status) {
      response.writeHead(reply.status, { "content-type": "application/json" });
      return void response.end(JSON.stringify({ error: { message: reply.text ?? "Scripted error" } }));
    }
    const calls = (reply.calls ?? (reply.tool ? [reply] : [])).map(({ tool, args }, index) => ({
      index,
      id: `call_${++this.calls}`,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(args ?? {}) },
    }));
    const usage = { prompt_tokens: reply.inputTokens ?? Math.ceil(request.text.length / 4), completion_tokens: 10 };
    const chunks = [
      {
        choices: [
          { index: 0, delta: { role: "assistant", content: reply.text, tool_calls: calls.length ? calls : undefined } },
        ],
      },
      { choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }], usage },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`);
  }
}
