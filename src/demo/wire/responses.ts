import { randomUUID } from "node:crypto";
import { type Content, namedEvent, textOf, type WireFormat } from "./format.ts";

interface Declared {
  type: string;
  name?: string;
}

interface Body {
  instructions?: string;
  input: { type?: string; role?: string; content?: Content; output?: Content; tools?: Declared[] }[];
  tools?: Declared[];
}

/** OpenAI's Responses API. */
export const responses: WireFormat<Body> = {
  read: ({ instructions = "", input, tools = [] }) => ({
    // Code-mode models get their tools as an input item.
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].map(({ name, type }) => name ?? type),
    messages: [
      { fromModel: true, text: instructions },
      ...input.map(({ type, role, content, output }) => ({
        fromModel: role === "assistant" || !!type?.endsWith("_call"),
        text: textOf(content ?? output),
      })),
    ],
  }),
  write({ text, calls, inputTokens, outputTokens }) {
    const items = calls.map(({ id, tool, args, namespace }): object =>
      typeof args === "string"
        ? { type: "custom_tool_call", call_id: id, name: tool, input: args }
        : { type: "function_call", call_id: id, name: tool, namespace, arguments: JSON.stringify(args) },
    );
    if (text) items.unshift({ type: "message", role: "assistant", content: [{ type: "output_text", text }] });
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
    return [
      ...items.map((item) => namedEvent("response.output_item.done", { item })),
      namedEvent("response.completed", { response: { id: `resp_${randomUUID()}`, usage } }),
    ].join("");
  },
};
