import { describeResult } from "../../goal/index.ts";
import { duration, STATES } from "../words.ts";
import { type Block, oneLine, outlineOf } from "./outline.ts";
import style from "./page.css";
import type { Report } from "./report.ts";

const MAX_LANES = 300;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not itself markup. */
const markup = (parts: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));

/** One page that loads nothing and runs nothing. */
export function asHtml(report: Report): string {
  const { title, verdict, reason, facts, sections } = outlineOf(report);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(style)}</style>
<header>
<p class="muted">Belay report · ${new Date(report.startedAt).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" })} · ${oneLine(report.sessionId)}</p>
<h1>${title}</h1>
<p><strong class="verdict ${verdict.tone}">${verdict.text}</strong> ${reason}</p>
<ul class="facts">${facts.map((fact) => markup`<li>${fact}</li>`)}</ul>
</header>
<section><h2>Timeline</h2>${timeline(report)}</section>
${sections.map(({ title, blocks }) => markup`<section><h2>${title}</h2>${blocks.map(blockOf)}</section>\n`)}</html>`
    .source;
}

function blockOf(block: Block): Markup {
  if (block.type === "note") return markup`<p>${block.text}</p>`;
  if (block.type === "check") {
    return markup`<details ${block.tone === "bad" ? "open" : ""}><summary><b class="${block.tone}">${block.mark}</b>
<code>${block.command}</code> <span class="muted">${block.result}</span></summary>
<pre>${block.output || "It printed nothing."}</pre></details>`;
  }
  const kind = (index: number): string => block.columns[index]?.kind ?? "text";
  const row = (cells: string[]): Markup =>
    markup`<tr>${cells.map((cell, index) => markup`<td class="${kind(index)}">${cell}</td>`)}</tr>\n`;
  const head = block.columns.map(({ title }, index) => markup`<th class="${kind(index)}">${title}</th>`);
  return markup`<div class="scroll"><table><tr>${head}</tr>${block.rows.map(row)}</table></div>`;
}

/** A lane for each agent, and one for the checks. The pauses between the user's prompts are left out. */
function timeline({ agents, checks, decisions }: Report): Markup {
  const turns = agents[0]?.stretches ?? [];
  const worked = (at: number): number =>
    turns.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(at, to) - from), 0);
  const totalMs = worked(Number.POSITIVE_INFINITY) || 1;
  const share = (ms: number): string => `${((100 * ms) / totalMs).toFixed(2)}%`;
  const bar = (from: number, to: number, look: string, label: string): Markup =>
    markup`<i class="${look}" style="left:${share(worked(from))};width:${share(worked(to) - worked(from))}" title="${oneLine(label)}"></i>`;
  const lane = (label: Content, depth: number, bars: Markup[]): Markup =>
    markup`<div class="label" style="padding-left:${depth}em">${label}</div><div class="lane">${bars}</div>\n`;

  const continuations = decisions.flatMap(({ at, kind, text, sessionId }) =>
    kind === "continued" && sessionId === agents[0]?.id ? bar(at, at, "continued", `Continued: ${text}`) : [],
  );
  const agentLanes = agents.slice(0, MAX_LANES).map(({ name, title, depth, state, stretches }) => {
    const { tone, word } = STATES[state];
    const look = state === "done" ? "worked" : tone;
    const bars = stretches.map(({ from, to }) => bar(from, to, look, `${name}: ${duration(to - from)}, ${word}`));
    const label = markup`${oneLine(name)} <span class="muted" title="${oneLine(title)}">${depth ? oneLine(title, 80) : ""}</span>`;
    return lane(label, depth, depth ? bars : [...bars, ...continuations]);
  });
  const results = checks.flatMap((check) => check.results);
  const checkBars = results.map((result) => {
    const { startedAt, durationMs, passed, command } = result;
    return bar(startedAt, startedAt + durationMs, passed ? "good" : "bad", `${command} ${describeResult(result)}`);
  });
  return markup`<div class="timeline">${agentLanes}${checkBars.length ? lane("checks", 0, checkBars) : ""}
<div></div><div class="axis">${TICKS.map((tick) => markup`<span>${tick ? duration(tick * totalMs) : 0}</span>`)}</div></div>
<p class="legend muted"><i class="worked"></i>done <i class="busy"></i>at work <i class="muted"></i>stopped
<i class="good"></i>passed <i class="bad"></i>failed <i class="continued"></i>Belay continued</p>
${agents.length > MAX_LANES ? markup`<p>The first ${MAX_LANES} of ${agents.length} agents.</p>` : ""}`;
}
