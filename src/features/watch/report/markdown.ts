import { type Block, outlineOf } from "./outline.ts";
import type { Report } from "./report.ts";

/** A code span that stands alone, or a word that a code host would turn into a mention, a reference or a link. */
const KEPT_AS_CODE = /((?<!\S)\S*(?:@|#\d|GH-\d|:\/\/|www\.)\S*|(?<![^\s(])`[^`]+`(?=[).,:;]*(?:\s|$)))/i;

const fenceFor = (text: string, least: number): string =>
  "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));

function code(text: string): string {
  const padding = text.includes("`") ? " " : "";
  return text && `${fenceFor(text, 1)}${padding}${text}${padding}${fenceFor(text, 1)}`;
}

function escaped(text: string): string {
  return text
    .split(KEPT_AS_CODE)
    .map((part, index) =>
      index % 2 ? code(part.replace(/^`([^`]+)`$/, "$1")) : part.replace(/[\\`*_[\]<>&~$#!]|:(?=[a-z_]+:)/g, "\\$&"),
    )
    .join("");
}

export function asMarkdown(report: Report): string {
  const { title, verdict, reason, facts, sections } = outlineOf(report);
  return [
    `## ${escaped(title)}`,
    `**${verdict.text}.** ${escaped(reason)}`.trim(),
    escaped(facts.join(" · ")),
    ...sections.flatMap(({ title, blocks }) => [`### ${title}`, ...blocks.map(blockOf)]),
  ].join("\n\n");
}

function blockOf(block: Block): string {
  if (block.type === "note") return escaped(block.text);
  if (block.type === "check") {
    const head = `${block.mark} ${code(block.command)} ${block.result}`;
    const fence = fenceFor(block.output, 3);
    const output = `<details><summary>Output</summary>\n\n${fence}text\n${block.output}\n${fence}\n\n</details>`;
    return block.output ? `${head}\n\n${output}` : head;
  }
  const { columns } = block;
  const row = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [
    row(columns.map(({ title }) => title)),
    row(columns.map(({ kind }) => (kind === "number" ? "--:" : "---"))),
    ...block.rows.map((cells) => row(cells.map((cell, at) => (columns[at]?.kind === "code" ? code : escaped)(cell)))),
  ].join("\n");
}
