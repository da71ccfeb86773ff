import type { Diagnostic } from "vscode-languageserver-protocol";
import { clip } from "../../core/util/text.ts";
import type { Hit } from "../edit/index.ts";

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

/** A diagnostic at its place, as it is listed. */
export type Problem = Hit & { diagnostic: Diagnostic };

export function problemIn(file: string, diagnostic: Diagnostic): Problem {
  const note = `${SEVERITY_NAMES[severityOf(diagnostic)]}: ${clip(messageText(diagnostic), MAX_MESSAGE)}`;
  return { file, line: diagnostic.range.start.line + 1, note, diagnostic };
}
