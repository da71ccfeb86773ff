import { parseDocument } from "yaml";
import type { Json } from "../config/jsonc.ts";

/** Generators put a comment above the front matter. */
const OPENING = /^\s*(?:---[ \t]*\n|<!--(?:(?!-->).)*-->\s*---[ \t]*\n(?=[\w-]+:))/s;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
const ENTRY = /^(["']?)([\w.$-]+)\1[ \t]*:(.*)$/s;
const LIST_ITEM = /^\s*-\s+(?![\w-]+:(?:\s|$))(.*)$/;
const COMMENT = /(^|\s)#(\s.*)?$/;
const PROSE = /^(description|whentouse|argumenthint)$/;

const canonical = (key: string): string => key.toLowerCase().replace(/[-_]/g, "");

/** The settings at the top of a Markdown file. Keys match in any case, with or without `-` and `_`. */
export class FrontMatter {
  private readonly values: Map<string, unknown>;

  constructor(readonly data: Json = {}) {
    this.values = new Map(Object.entries(data).map(([key, value]) => [canonical(key), value]));
  }

  value(key: string): unknown {
    return this.values.get(canonical(key)) ?? undefined;
  }

  text(key: string): string | undefined {
    const value = this.value(key);
    const text = typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
    return text.trim() || undefined;
  }

  flag(key: string): boolean | undefined {
    const word = this.text(key)?.replace(/\s#.*/, "").trim();
    if (word === undefined) return undefined;
    if (/^(true|yes|on|1)$/i.test(word)) return true;
    if (/^(false|no|off|0)$/i.test(word)) return false;
    throw new Error(`${key} must be true or false, not "${word}"`);
  }

  /** A YAML list, or items between commas. A comma inside braces or round brackets belongs to its item. */
  list(key: string): string[] {
    return [this.value(key) ?? []].flat().flatMap((value) => {
      if (typeof value === "object") throw new Error(`${key} must be a list of plain values`);
      const line = String(value)
        .replace(/\s#.*/g, "")
        .trim()
        .replace(/^\[((?:[^[\]]|\[[^[\]]*\])*)\]$/, "$1");
      const items = line.match(/(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|[^,\n])+/g) ?? [];
      return items.map((item) => item.trim().replace(/^["'`“‘]|["'`”’]$/g, "")).filter(Boolean);
    });
  }
}

export interface Markdown {
  frontMatter: FrontMatter;
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
}

/**
 * Splits a file into front matter and body, or throws with the line at fault. Tools write front matter that only looks
 * like YAML (`globs: *.ts`, `description: Use when: x`), so each entry is read alone and plain values stay as typed.
 */
export function parseFrontMatter(source: string): Markdown {
  if (source.includes("\0")) throw new Error("the file is not UTF-8 text");
  const text = source.replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text)?.[0];
  const split = (data: Json, body: string): Markdown => ({
    frontMatter: new FrontMatter(data),
    body: body.trim(),
    bodyLine: text.slice(0, text.length - body.trimStart().length).split("\n").length,
  });
  if (!opening) return split({}, text);
  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new Error("the front matter has no closing ---");
  const data = readEntries(rest.slice(0, closing.index), opening.split("\n").length);
  return split(data, rest.slice(closing.index + closing[0].length));
}

function readEntries(block: string, firstLine: number): Json {
  const entries = new Map<string, { key: string; lines: string[]; at: number }>();
  const indent = /^([ \t]*)[^\s#]/m.exec(block)?.[1] ?? "";
  let open: string[] | undefined;
  let inExample = false;
  for (const [index, indented] of block.split("\n").entries()) {
    const line = indented.startsWith(indent) ? indented.slice(indent.length) : indented;
    const at = firstLine + index;
    const [, , key, value = ""] = ENTRY.exec(line) ?? [];
    // Claude Code writes whole dialogues into an agent's description, unindented.
    if (key && !inExample) {
      if (entries.has(canonical(key))) throw new Error(`line ${at} sets ${key} a second time`);
      open = [value];
      entries.set(canonical(key), { key, lines: open, at });
    } else if (open && !line.startsWith("#")) open.push(line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length)));
    else if (!/^\s*(#|$)/.test(line)) throw new Error(`line ${at} of the front matter is not "key: value"`);
    if (/^<\/?example>|<\/?example>\s*$/.test(line))
      inExample = line.lastIndexOf("<example>") > line.lastIndexOf("</example>");
  }
  return Object.fromEntries([...entries.values()].map(({ key, lines, at }) => [key, readValue(key, lines, at)]));
}

function readValue(key: string, [first = "", ...more]: string[], at: number): unknown {
  const head = first.replace(COMMENT, "").trim();
  const tail = more.filter((line) => !/^\s*(#|$)/.test(line));
  const isProse = PROSE.test(canonical(key));
  const whole = [head, ...tail].map((line) => line.trim()).join(isProse ? " " : "\n");
  const isUnclosed = /^\[[^\]]*$|^"[^"]*$|^'[^']*$/.test(whole);
  if (!tail.length && !/^[|>][-+]?$/.test(head) && (isProse || !isUnclosed)) return scalar(first);
  const items = tail.map((line) => LIST_ITEM.exec(line)?.[1]);
  if (!head && tail.length && items.every((item) => item !== undefined)) return items.map(scalar);
  const hasKeys = tail.some((line) => /:(\s|$)|^\s*- /.test(line));
  const isYaml = /^["'[{|>]/.test(head) || (!head && (hasKeys || isProse));
  const parsed = isYaml ? yaml(`value: ${[first, ...more].join("\n")}`) : undefined;
  if (parsed) return parsed.value;
  // Prose and plain items may run on over several lines that are not YAML. Anything else would be a guess.
  if (isProse || (!hasKeys && !isUnclosed && tail.every((line) => /^[\s\]]/.test(line)))) return whole.trim();
  throw new Error(`the value of ${key} on line ${at} is not valid YAML`);
}

function scalar(source: string): unknown {
  const text = source.trim();
  const quoted = /^"([^"\\]*)"$|^'([^']*)'$/.exec(text);
  if (quoted) return quoted[1] ?? quoted[2];
  const parsed = /^(["'[]|\{.*:)/.test(text) ? yaml(`value: ${text}`) : undefined;
  if (parsed) return parsed.value;
  const plain = text.replace(COMMENT, "").trim();
  if (/^(null|~)?$/.test(plain)) return null;
  return /^(true|false|0|[1-9]\d{0,8})$/.test(plain) ? JSON.parse(plain) : plain;
}

function yaml(text: string): { value: unknown } | undefined {
  const document = parseDocument(text);
  try {
    return document.errors.length || document.warnings.length ? undefined : document.toJS();
  } catch {
    // An unquoted glob such as `*.ts` reads as an alias to nothing.
    return undefined;
  }
}
