import stringWidth from "string-width";
import { describeProblem } from "../../core/config/config.ts";
import { totalTokens } from "../../core/events.ts";
import type { Line, Tone } from "../../core/feature.ts";
import { muted, plain, strong } from "../../core/lines.ts";
import { clip, printable } from "../../core/util/text.ts";
import { describeResult, type Goal, Goals, reportOn } from "../goal/index.ts";
import { taskRecords } from "../tasks/index.ts";
import type { AgentSummary, Summary } from "./summary.ts";
import { compact, dollars, duration, STATES } from "./words.ts";

/** Agents at work are always shown. The latest of the others fill the list up to this many. */
const AGENTS_SHOWN = 8;
const BAR_WIDTH = 10;
const characters = new Intl.Segmenter();

/** The state of a run, as the sidebar and `belay status` show it. */
export function statusLines(summary: Summary, width: number): Line[] {
  const { main, project } = summary;
  const problems = project.config.problems.slice(0, 3).map((problem) => describeProblem(problem).replace(/^\S*\//, ""));
  const faults = problems.flatMap((problem) => wrapped(`! ${problem}`, width).map((text): Line => [[text, "bad"]]));
  const sections = main
    ? [headLines(summary, main, width), goalLines(summary, width), agentLines(summary), costLines(summary), faults]
    : [faults];
  const lines = sections.filter((lines) => lines.length).flatMap((lines) => [[], ...lines]);
  return lines.slice(1).map((line) => fitted(line, width));
}

function headLines(summary: Summary, main: AgentSummary, width: number): Line[] {
  const isAsking = [...summary.agents.values()].some(({ asks }) => asks.size);
  const { word, tone } = STATES[isAsking ? "asked" : main.state];
  const why = main.state === "working" || main.state === "done" ? [] : wrapped(main.action, width);
  return [
    [strong("Belay "), [word, tone], muted(` · ${duration(summary.durationMs)}`)],
    ...why.map((text): Line => [muted(text)]),
  ];
}

function goalLines(summary: Summary, width: number): Line[] {
  const goal = new Goals(summary.project).get(summary.sessionId);
  if (!goal) return [];
  const verified = reportOn(goal).verified && !summary.changedSinceChecks;
  const unproven = summary.changedSinceChecks ? "done, files changed since" : "done, not verified";
  const state = goal.status === "complete" ? (verified ? "verified" : unproven) : goal.status;
  const checkLine = ({ command, description, evidence }: Goal["criteria"][number]): Line => {
    const name = plain(command ?? description);
    const marked = (mark: Line[number], note: string): Line => [mark, name, muted(note && ` ${note}`)];
    if (!command) return marked(muted("○ "), "unverified");
    if (summary.checking === command) return marked(["● ", "busy"], "running");
    // The goal's record follows only once all its checks have run.
    const latest = summary.checks.get(command)?.at(-1);
    const result = latest && latest.startedAt >= goal.activeSince ? latest : evidence;
    if (!result) return marked(muted("○ "), "not run yet");
    return result.passed ? marked(["✓ ", "good"], "") : marked(["✗ ", "bad"], describeResult(result));
  };
  return [
    [strong("Goal "), [state, verified ? "good" : "muted"]],
    ...wrapped(goal.objective, width).map((text): Line => [plain(text)]),
    ...goal.criteria.map(checkLine),
  ];
}

function agentLines(summary: Summary): Line[] {
  const tree = summary.tree();
  const working = tree.filter(({ agent }) => agent.state === "working");
  const resting = tree.filter(({ agent, depth }) => depth && agent.state !== "working");
  const hidden = new Set(resting.slice(0, Math.max(0, tree.length - AGENTS_SHOWN)));
  const tasks = working.flatMap(({ agent }) => taskRecords(summary.project).list(agent.id));
  const queued = tasks.filter(({ status }) => status === "queued").length;
  const more = [queued && `${queued} queued`, hidden.size && `${hidden.size} earlier`].filter(Boolean).join(", ");

  const rows = tree
    .filter((row) => !hidden.has(row))
    .flatMap(({ agent, depth }): Line[] => {
      const [ask] = agent.asks.values();
      const { mark, tone } = STATES[ask ? "asked" : agent.state];
      const indent = "  ".repeat(depth);
      const detail = (text: string, shade: Tone): Line[] => (text ? [[[`${indent}  ${text}`, shade]]] : []);
      const trouble = depth && tone === "bad" ? agent.action : "";
      return [
        [[`${indent}${mark} `, tone], plain(agent.name), muted(agent.model?.replace(/^.*\//, " · ") ?? "")],
        ...detail(depth ? agent.title : "", "muted"),
        ...(ask ? detail(ask, "busy") : detail(agent.state === "working" ? `→ ${agent.action}` : trouble, "muted")),
      ];
    });
  return [[strong("Agents")], ...rows, ...(more ? [[muted(`  + ${more}`)] as Line] : [])];
}

function costLines({ total, budget }: Summary): Line[] {
  const spent: Line = [
    strong("Cost "),
    plain(total.cost || !total.requests ? dollars(total.cost) : "not reported"),
    muted(` · ${compact(totalTokens(total))} tokens`),
  ];
  if (!budget) return [spent];
  // The bar is for whichever limit is nearer.
  const byCost = budget.cost / budget.maxCost;
  const byTokens = budget.tokens / budget.maxTokens;
  const share = Math.min(1, Math.max(byCost, byTokens));
  const filled = Math.round(share * BAR_WIDTH);
  const limit = byTokens > byCost ? `${compact(budget.maxTokens)} token` : `$${budget.maxCost}`;
  return [
    spent,
    [
      ["█".repeat(filled), share < 0.8 ? "good" : "bad"],
      muted(`${"░".repeat(BAR_WIDTH - filled)} ${Math.floor(share * 100)}% of ${limit} budget`),
    ],
  ];
}

/** At most three lines of a text. */
function wrapped(text: string, width: number): string[] {
  const lines = [""];
  for (const word of clip(printable(text), width * 4).split(" ")) {
    const line = lines.pop() ?? "";
    const longer = line ? `${line} ${word}` : word;
    lines.push(...(line && lines.length < 2 && stringWidth(longer) > width ? [line, word] : [longer]));
  }
  return lines;
}

/** Makes a line printable, and cuts its longest run until the line fits. */
function fitted(line: Line, width: number): Line {
  const runs = line.map(([text, tone]): Line[number] => [
    printable(text.slice(0, width * 8)).replace(/\s/g, " "),
    tone,
  ]);
  const widths = runs.map(([text]) => stringWidth(text));
  const excess = widths.reduce((total, each) => total + each, 0) - width;
  const longest = runs[widths.indexOf(Math.max(...widths))];
  if (excess <= 0 || !longest || stringWidth(longest[0]) <= 1) return runs;
  let kept = "";
  let room = stringWidth(longest[0]) - excess - 1;
  for (const { segment } of characters.segment(longest[0])) {
    room -= stringWidth(segment);
    if (room < 0) break;
    kept += segment;
  }
  longest[0] = `${kept}…`;
  return fitted(runs, width);
}
