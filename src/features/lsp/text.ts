import type { Diagnostic, Position, TextEdit } from "vscode-languageserver-protocol";
import { clip } from "../../core/text.ts";

const SEVERITY_NAMES = ["", "error", "warning", "information", "hint"];
const MAX_MESSAGE = 400;

/** Lines as the protocol counts them. */
export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** The names in a line, each with its column in UTF-16 units, as the protocol counts. */
export const wordsOf = (line = ""): { name: string; character: number }[] =>
  [...line.matchAll(/[\p{ID_Continue}$]+/gu)].map((match) => ({ name: match[0], character: match.index }));

export const messageText = ({ message }: Diagnostic): string => (typeof message === "string" ? message : message.value);

/** From 1, for an error, to 4. A diagnostic without one counts as an error. */
export const severityOf = ({ severity }: Diagnostic): number => severity ?? 1;

export const describeDiagnostic = (diagnostic: Diagnostic): string =>
  `${SEVERITY_NAMES[severityOf(diagnostic)]}: ${clip(messageText(diagnostic), MAX_MESSAGE)}`;

/** The protocol's edits, as offsets into `text`. */
export function splicesOf(text: string, edits: TextEdit[]): { start: number; end: number; text: string }[] {
  const lines = linesOf(text);
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((match) => match.index + match[0].length)];
  const offset = ({ line, character }: Position): number =>
    (starts[line] ?? text.length) + Math.min(character, lines[line]?.length ?? 0);
  return edits.map(({ range, newText }) => ({ start: offset(range.start), end: offset(range.end), text: newText }));
}
