import { randomUUID } from "node:crypto";
import { type Content, namedEvent, textOf, type WireFormat } from "./format.ts";

interface Body {
  system?: Content;
  messages: { role: string; content: Content }[];
  tools?: { name: string }[];
}

/** Anthropic's Messages API. */
export const messages: WireFormat<Body> = {
  read: ({ system, messages, tools = [] }) => ({
    tools: tools.map(({ name }) => name),
    messages: [
      { fromModel: true, text: textOf(system) },
      ...messages.map(({ role, content }) => ({ fromModel: role === "assistant", text: textOf(content) })),
    ],
  }),
  write({ model, text, thinking, calls, inputTokens, outputTokens }) {
    const blocks = calls.map(({ id, tool, args }): object[] => [
      { type: "tool_use", id, name: tool, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
    ]);
    if (text) {
      blocks.unshift([
        { type: "text", text: "" },
        { type: "text_delta", text },
      ]);
    }
    if (thinking) {
      blocks.unshift([
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking: thinking.text },
        { type: "signature_delta", signature: thinking.signature },
      ]);
    }
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
    const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [], usage };
    return [
      namedEvent("message_start", { message }),
      ...blocks.flatMap(([start, ...deltas], index) => [
        namedEvent("content_block_start", { index, content_block: start }),
        ...deltas.map((delta) => namedEvent("content_block_delta", { index, delta })),
        namedEvent("content_block_stop", { index }),
      ]),
      namedEvent("message_delta", { delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage }),
      namedEvent("message_stop"),
    ].join("");
  },
};
