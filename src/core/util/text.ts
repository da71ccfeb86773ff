import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { closest } from "fastest-levenshtein";

/** Fills the `{{name}}` slots of a prompt. Values are never read as slots themselves. */
export function fill(template: string, values: Record<string, string | number> = {}): string {
  return template.trim().replace(/\{\{(\w+)\}\}/g, (slot, name: string) => String(values[name] ?? slot));
}

export const digest = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Text from a model or a repository, with nothing in it that a terminal would act on. */
export const printable = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");

/** One line of at most `length` characters. */
export function clip(text: string, length: number): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** The parts that say something, with a blank line between them. */
export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A sentence that names the valid name nearest to `name`. */
export const suggest = (name: string, valid: string[]): string =>
  valid.length ? `Did you mean "${closest(name.toLowerCase(), valid)}"?` : "";

/** Whether `text` fits a pattern of the hosts' rules: `*` is any text, `?` one character, and a final ` *` is optional. */
export function matchesWildcard(text: string, pattern: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("?", ".")
    .replaceAll("*", ".*");
  return new RegExp(`^${source.replace(/ \.\*$/, "(?: .*)?")}$`, "s").test(text);
}
