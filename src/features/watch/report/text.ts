import stringWidth from "string-width";
import type { Line } from "../../../core/feature.ts";
import { muted, plain, strong } from "../../../core/lines.ts";
import { type Block, outlineOf } from "./outline.ts";
import type { Report } from "./report.ts";

const OUTPUT_LINES = 12;

export function asLines(report: Report): Line[] {
  const { title, verdict, reason, facts, sections } = outlineOf(report);
  return [
    [strong(title)],
    [[verdict.text, verdict.tone], plain(reason && `: ${reason}`)],
    [muted(facts.join(" · "))],
    ...sections.flatMap(({ title, blocks }): Line[] => [
      [],
      [strong(title)],
      ...blocks.flatMap(blockLines).map((line): Line => [plain("  "), ...line]),
    ]),
  ];
}

function blockLines(block: Block): Line[] {
  if (block.type === "note") return [[plain(block.text)]];
  if (block.type === "check") {
    const output = block.output ? block.output.split("\n") : [];
    const shown = output.length > OUTPUT_LINES ? ["…", ...output.slice(-OUTPUT_LINES)] : output;
    return [
      [[`${block.mark} `, block.tone], plain(block.command), muted(`  ${block.result}`)],
      ...shown.map((text): Line => [muted(`  │ ${text}`.trimEnd())]),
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
