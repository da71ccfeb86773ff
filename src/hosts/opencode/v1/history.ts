import type { Message, Part } from "@opencode-ai/sdk/v2";
import type { TranscriptMessage } from "../../../core/host.ts";

/** Few enough that code and most scripts fit. */
const CHARACTERS_PER_TOKEN = 3;
/** The host shows a summariser this much of each result. */
const RESULT_LENGTH = 2000;
const SHORTEST_CUT = 50;

export interface StoredMessage {
  info: Message;
  parts: Part[];
}

export const textOf = (parts: Part[]): string =>
  parts.flatMap((part) => (part.type === "text" && !part.ignored ? part.text : [])).join("\n");

const callsOf = (parts: Part[]): TranscriptMessage["calls"] =>
  parts
    .filter((part) => part.type === "tool")
    .map(({ tool, state }) => ({
      name: tool,
      args: state.input,
      output: state.status === "completed" ? state.output : state.status === "error" ? state.error : "",
    }));

export const transcriptOf = (messages: StoredMessage[]): TranscriptMessage[] =>
  messages.map(({ info, parts }) => ({ role: info.role, text: textOf(parts), calls: callsOf(parts) }));

/** Leaves a reply's blank text out of every request, as providers refuse it. A reply with thinking stays as signed. */
export function dropBlankText(messages: StoredMessage[]): void {
  for (const message of messages) {
    if (message.info.role !== "assistant" || message.parts.some(({ type }) => type === "reasoning")) continue;
    message.parts = message.parts.filter((part) => part.type !== "text" || part.text.trim());
  }
}

/** Shortens the longest texts in the host's copy of a history that is too large to summarise, which would end the session. */
export function fitForSummary(messages: StoredMessage[], window = Number.POSITIVE_INFINITY): void {
  const texts: { text: string; replace(text: string): void }[] = [];
  const add = (text: string, replace: (text: string) => void): void => void texts.push({ text, replace });
  for (const part of messages.flatMap(({ parts }) => parts)) {
    if (part.type === "text" || part.type === "reasoning") add(part.text, (text) => Object.assign(part, { text }));
    if (part.type !== "tool") continue;
    const { state } = part;
    add(JSON.stringify(state.input), (start) => Object.assign(state, { input: { start } }));
    if (state.status === "completed")
      add(state.output.slice(0, RESULT_LENGTH), (output) => Object.assign(state, { output }));
  }
  const sizeAt = (cut: number): number => texts.reduce((total, { text }) => total + Math.min(text.length, cut), 0);
  let cut = window * CHARACTERS_PER_TOKEN;
  while (cut > SHORTEST_CUT && sizeAt(cut) > window * CHARACTERS_PER_TOKEN) cut = Math.floor(cut / 2);
  // The round trip through bytes mends a character that the cut has split.
  for (const { text, replace } of texts) {
    if (text.length > cut) replace(Buffer.from(`${text.slice(0, cut / 2)} […] ${text.slice(-cut / 2)}`).toString());
  }
}
