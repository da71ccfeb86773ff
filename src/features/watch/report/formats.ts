import type { Line } from "../../../core/feature.ts";
import type { Project } from "../../../core/project.ts";
import { Summary } from "../summary.ts";
import { htmlOf } from "./html.ts";
import { markdownOf } from "./markdown.ts";
import { outlineOf } from "./outline.ts";
import { type Report, reportOf } from "./report.ts";
import { textLines } from "./text.ts";

export function readReport(project: Project, sessionId: string): Report {
  const summary = new Summary(project, sessionId);
  summary.refresh();
  return reportOf(summary);
}

export const asLines = (report: Report): Line[] => textLines(outlineOf(report));
export const asMarkdown = (report: Report): string => markdownOf(outlineOf(report));
export const asHtml = (report: Report): string => htmlOf(outlineOf(report), report);
