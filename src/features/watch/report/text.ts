import stringWidth from "string-width";
import type { Line } from "../../../core/feature.ts";
import type { Block, Outline } from "./outline.ts";

const OUTPUT_LINES = 12;

export function textLines({ title, verdict, reason, facts, sections }: Outline): Line[] {
  return [
    [[title, "strong"]],
    [
      [verdict.text, verdict.tone],
      [reason && `: ${reason}`, "plain"],
    ],
    [[facts.join(" · "), "muted"]],
    ...sections.flatMap(({ title, blocks }): Line[] => [
      [],
      [[title, "strong"]],
      ...blocks.flatMap(blockLines).map((line): Line => [["  ", "plain"], ...line]),
    ]),
  ];
}

function blockLines(block: Block): Line[] {
  if (block.type === "note") return [[[block.text, "plain"]]];
  if (block.type === "check") {
    const output = block.output ? block.output.split("\n") : [];
    const shown = output.length > OUTPUT_LINES ? ["…", ...output.slice(-OUTPUT_LINES)] : output;
    return [
      [
        [`${block.mark} `, block.tone],
        [block.command, "plain"],
        [`  ${block.result}`, "muted"],
      ],
      ...shown.map((text): Line => [[`  │ ${text}`.trimEnd(), "muted"]]),
    ];
  }
  const rows = [block.columns.map(({ title }) => title), ...block.rows];
  const widths = block.columns.map((_, index) => Math.max(...rows.map((row) => stringWidth(row[index] ?? ""))));
  const padded = (cell: string, index: number): string => {
    const padding = " ".repeat((widths[index] ?? 0) - stringWidth(cell));
    return block.columns[index]?.kind === "number" ? padding + cell : cell + padding;
  };
  return rows.map((row, index) => [[row.map(padded).join("  ").trimEnd(), index ? "plain" : "muted"]]);
}
