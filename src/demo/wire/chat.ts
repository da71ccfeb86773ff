import { type Content, textOf, type WireFormat } from "./format.ts";

interface Body {
  messages: { role: string; content: Content }[];
  tools?: { function: { name: string } }[];
}

/** OpenAI's chat completions. */
export const chatCompletions: WireFormat<Body> = {
  read: ({ messages, tools = [] }) => ({
    tools: tools.map((tool) => tool.function.name),
    // What follows the system prompt is news too.
    messages: messages.map(({ role, content }) => ({
      fromModel: role === "assistant" || role === "system",
      text: textOf(content),
    })),
  }),
  write({ text, calls, inputTokens, outputTokens }) {
    const toolCalls = calls.map(({ id, tool, args }, index) => ({
      index,
      id,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(args) },
    }));
    const delta = { role: "assistant", content: text, tool_calls: calls.length ? toolCalls : undefined };
    const chunks = [
      { choices: [{ index: 0, delta }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }],
        usage: { prompt_tokens: inputTokens, completion_tokens: outputTokens },
      },
    ];
    return `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`;
  },
};
