import { parseShell, quoted } from "../../core/system/shell-syntax.ts";

const NAMED =
  "Enter|Escape|Space|B?Tab|BSpace|Up|Down|Left|Right|Home|End|Page(?:Up|Down)|Pg(?:Up|Dn)|[NP]Page|[DI]C|F\\d\\d?";
const KEY = new RegExp(`^(?:(?:[CMS]-)*(?:${NAMED})|(?:[CM]-)+.)$`);
const SUBMITTING = ["Enter", "C-m", "C-j"];
const CLEARING = ["C-c", "C-u"];
/** After text, C-d would hand it over, and a shell runs what it has at the end of its input. */
const ON_AN_EMPTY_LINE = ["C-d", "C-l", "C-z"];

export type Stroke = { key: string } | { text: string };

/** What reads a terminal: a shell, a program that takes each key, or one that leaves them to wait as lines. */
export type Reader = "shell" | "keys" | "lines";

export const strokesOf = (words: string[], literal: boolean): Stroke[] =>
  words.map((word) => (literal || !KEY.test(word) ? { text: word } : word === "Space" ? { text: " " } : { key: word }));

/**
 * The commands that these strokes submit after what was `typed` before, and what then stays typed.
 * Where a shell may come to read them, keys that edit, complete or recall are refused: the line that ran would not be the
 * one that was approved.
 */
export async function submitted(
  typed: string,
  strokes: Stroke[],
  reader: Reader,
): Promise<{ commands: string[]; typed: string }> {
  const lines: string[] = [];
  let line = typed;
  const name = reader === "shell" ? "A shell" : "This program reads whole lines, and";
  for (const stroke of strokes) {
    if ("text" in stroke) {
      if (reader !== "keys" && /[^\P{Cc}\r\n]/u.test(stroke.text))
        throw new Error(`${name} takes no tabs or control characters here.`);
      line += stroke.text.replace(/\r\n?/g, "\n");
    } else if (SUBMITTING.includes(stroke.key)) line += "\n";
    else if (CLEARING.includes(stroke.key)) line = "";
    else if (reader !== "keys" && (line || !ON_AN_EMPTY_LINE.includes(stroke.key)))
      throw new Error(`${name} takes no ${stroke.key} here. Clear the line with C-u, and type it whole.`);
    const end = line.lastIndexOf("\n") + 1;
    if (line.slice(0, end).trim()) lines.push(line.slice(0, end).trim());
    line = line.slice(end);
  }
  const commands: string[] = [];
  for (const text of lines) {
    const isWhole = !text.endsWith("\\") && (await parseShell(text).then(Boolean, () => false));
    if (!isWhole && reader === "shell") throw new Error("That is not a whole shell command. Send it in one piece.");
    commands.push(isWhole ? text : quoted(text));
  }
  return { commands, typed: line };
}
