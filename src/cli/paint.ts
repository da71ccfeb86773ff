import { styleText } from "node:util";
import type { Line, Tone } from "../core/feature.ts";

const STYLES: Partial<Record<Tone, Parameters<typeof styleText>[0]>> = {
  strong: "bold",
  muted: "dim",
  good: "green",
  bad: "red",
  busy: "yellow",
};

/** Lines as text, in colour if stdout is a terminal that wants it. */
export function paint(lines: Line[], { colour = true } = {}): string {
  const run = ([text, tone]: Line[number]): string => {
    const style = colour && text ? STYLES[tone] : undefined;
    return style ? styleText(style, text, { stream: process.stdout }) : text;
  };
  return lines.map((line) => line.map(run).join("").trimEnd()).join("\n");
}
