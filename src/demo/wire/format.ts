export interface ToolUse {
  tool: string;
  /** Text is the input of a free-form tool, such as Codex's `apply_patch`. */
  args: object | string;
  /** The group that the tool is declared in, where the format has groups. */
  namespace?: string;
}

export interface Answer {
  model: string;
  text?: string;
  /** Signed reasoning, where the format has it. */
  thinking?: { text: string; signature: string };
  calls: (ToolUse & { id: string })[];
  inputTokens: number;
  outputTokens: number;
}

/** One provider's API, as far as a scripted model needs it. */
export interface WireFormat<Body = never> {
  read(body: Body): { tools: string[]; messages: { fromModel: boolean; text: string }[] };
  /** The answer as a stream of server-sent events. */
  write(answer: Answer): string;
}

export type Content = string | { text?: string; content?: Content }[] | null | undefined;

export const textOf = (content: Content): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? textOf(part.content)).join("\n") : (content ?? "");

export const namedEvent = (type: string, data: object = {}): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
