import { totalTokens, type Usage } from "../../../core/events.ts";
import type { Tone } from "../../../core/feature.ts";
import { clip, count, printable } from "../../../core/util/text.ts";
import { describeResult } from "../../goal/index.ts";
import { compact, dollars, duration, STATES, whole } from "../words.ts";
import type { Report, ReportedCheck } from "./report.ts";

/** Longer tables keep their last rows. The JSON form has them all. */
const MAX_ROWS = 100;

export interface Column {
  title: string;
  kind?: "number" | "code";
}

/** A part of a report. Its strings are printable, and each format must still escape them. */
export type Block =
  | { type: "note"; text: string }
  | { type: "table"; columns: Column[]; rows: string[][] }
  | { type: "check"; mark: string; tone: Tone; command: string; result: string; output: string };

/** What a report says, in the order that it says it, for any format. */
interface Outline {
  title: string;
  verdict: { text: string; tone: Tone };
  reason: string;
  facts: string[];
  sections: { title: string; blocks: Block[] }[];
}

export const oneLine = (text: string, length = 600): string => clip(printable(text), length);

const note = (text: string): Block => ({ type: "note", text: oneLine(text, 2000) });
const numbers = (...titles: string[]): Column[] => titles.map((title) => ({ title, kind: "number" }));
const AGENT_AND_MODEL: Column[] = [{ title: "Agent" }, { title: "Model", kind: "code" }];

function table(columns: Column[], rows: string[][]): Block[] {
  if (!rows.length) return [];
  const shown = rows.slice(-MAX_ROWS).map((row) => row.map((cell) => oneLine(cell)));
  const cut = rows.length > MAX_ROWS ? [note(`The last ${MAX_ROWS} of ${rows.length}; --json has them all.`)] : [];
  return [{ type: "table", columns, rows: shown }, ...cut];
}

export function outlineOf(report: Report): Outline {
  const { status, verified, total, changes, goal } = report;
  const { word, tone } = STATES[status];
  const done = verified ? { text: "Done, and its checks pass", tone } : { text: "Done, not verified by checks" };
  const tasks = new Map(report.agents.slice(1).map(({ id, title }) => [id, title]));
  const sections = {
    Checks: [
      ...report.checks.map(checkBlock),
      ...(goal?.unverified ?? []).map((criterion) => note(`Unverified, as it has no command: ${criterion}`)),
      ...(goal?.changedCheckFiles.length
        ? [note(`The agent changed test or check files: ${goal.changedCheckFiles.join(", ")}`)]
        : []),
      ...(goal?.status === "complete" && report.changedSinceChecks ? [note("Files changed after these checks.")] : []),
    ],
    Changes: changeBlocks(report),
    Agents: table(
      [{ title: "Agent" }, { title: "Task" }, { title: "Outcome" }, ...numbers("Time", "Tool calls")],
      report.agents.map(({ name, depth, title, state, stretches, toolCalls }) => [
        `${"↳ ".repeat(depth)}${name}`,
        clip(title, 60),
        STATES[state].word,
        duration(stretches.reduce((sum, { from, to }) => sum + to - from, 0)),
        whole(toolCalls),
      ]),
    ),
    "Tokens and cost": table(
      [...AGENT_AND_MODEL, ...numbers("Requests", "Input", "Cached", "Output", "Cost")],
      [...report.usage, ...(report.usage.length > 1 ? [{ agent: "Total", model: "", ...total }] : [])].map((row) => [
        row.agent,
        row.model,
        whole(row.requests),
        whole(inputOf(row)),
        `${Math.round((100 * row.cacheRead) / (inputOf(row) || 1))}%`,
        whole(row.output + row.reasoning),
        row.cost ? dollars(row.cost) : "–",
      ]),
    ),
    "Why each model": table(
      [...AGENT_AND_MODEL, { title: "Why" }],
      report.models.map(({ agent, model, why }) => [agent, model, why]),
    ),
    "What Belay added to the context": table(
      [{ title: "Source" }, ...numbers("Times", "Characters")],
      report.injected.map(({ source, times, characters }) => [source, whole(times), whole(characters)]),
    ),
    "Why it continued or stopped": table(
      [{ title: "Time" }, { title: "Agent" }, { title: "Decision" }, { title: "Reason" }],
      report.decisions.map(({ at, sessionId, agent, kind, text }) => [
        new Date(at).toTimeString().slice(0, 8),
        tasks.has(sessionId) ? `${agent} (${clip(tasks.get(sessionId) ?? "", 30)})` : agent,
        kind === "continued" || kind === "notice" ? kind : STATES[kind].word,
        text,
      ]),
    ),
  };
  return {
    title: oneLine(report.title, 200) || "Belay report",
    verdict: status === "done" ? { tone: "busy", ...done } : { text: word.replace(/^./, (c) => c.toUpperCase()), tone },
    reason: status === "done" ? "" : oneLine(report.reason),
    facts: [
      duration(report.durationMs),
      count(report.agents.length, "agent"),
      `${count(changes.length + report.omittedChanges, "file")} changed`,
      `${compact(totalTokens(total))} tokens`,
      total.cost ? dollars(total.cost) : "no cost reported",
    ],
    sections: Object.entries(sections).flatMap(([title, blocks]) => (blocks.length ? { title, blocks } : [])),
  };
}

const inputOf = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;

function checkBlock({ command, author, verifies, results }: ReportedCheck): Block {
  const last = results.at(-1);
  const failures = results.slice(0, -1).filter(({ passed }) => !passed).length;
  const result = [
    last ? `${describeResult(last)}${last.timedOut ? "" : ` in ${duration(last.durationMs)}`}` : "not run",
    failures && `after ${count(failures, "failure")}`,
    author === "model" && "chosen by the model",
    last?.passed && !verifies && "never seen to fail, so it proves nothing",
  ];
  const proves = last?.passed && verifies;
  return {
    type: "check",
    mark: proves ? "✓" : last && !last.passed ? "✗" : "○",
    tone: proves ? "good" : last && !last.passed ? "bad" : "muted",
    command: oneLine(command),
    result: result.filter(Boolean).join(", "),
    output: printable(last?.output ?? ""),
  };
}

function changeBlocks({ changes, omittedChanges }: Report): Block[] {
  const signed = (sign: string, lines: number | null): string =>
    lines === null ? "" : `${lines ? sign : ""}${whole(lines)}`;
  const sum = (key: "added" | "removed"): number => changes.reduce((total, file) => total + (file[key] ?? 0), 0);
  const edited = changes.filter(({ editedBefore }) => editedBefore).map(({ path }) => path);
  return [
    ...table(
      [{ title: "File", kind: "code" }, ...numbers("Added", "Removed")],
      changes.map(({ path, added, removed }) => [path, signed("+", added), signed("−", removed)]),
    ),
    ...(changes.length > 1
      ? [note(`In all, ${count(sum("added"), "line")} added and ${sum("removed")} removed.`)]
      : []),
    ...(omittedChanges ? [note(`${count(omittedChanges, "more file")} changed.`)] : []),
    ...(edited.length ? [note(`The counts include edits from before the run in: ${edited.join(", ")}`)] : []),
  ];
}
