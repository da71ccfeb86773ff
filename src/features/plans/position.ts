import { clip } from "../../core/util/text.ts";
import { type Step, unhindered } from "./checklist.ts";
import { isProven, type Work } from "./plans.ts";

const MAX_LISTED = 12;
const MAX_NOTES = 6000;

export const isDone = (work: Work, step: Step): boolean => step.mark === "done" && isProven(work, step);

/** The steps that can be worked on now. */
export const readySteps = (work: Work, steps: Step[]): Step[] =>
  unhindered(steps.filter((step) => !isDone(work, step))).filter(({ mark }) => mark !== "blocked");

function line({ id, title, checks }: Step): string {
  const isInTitle = title.includes(checks[0] ?? "");
  const named = checks.map((check) => `\`${check}\``).join(", ");
  return `- ${id}. ${clip(title, 160)}${isInTitle ? "" : ` (check: ${named})`}`;
}

function list(heading: string, steps: Step[]): string[] {
  const more = steps.length > MAX_LISTED ? [`…and ${steps.length - MAX_LISTED} more`] : [];
  return steps.length ? [heading, ...steps.slice(0, MAX_LISTED).map(line), ...more] : [];
}

/** Where the work stands, for the model. */
export function position(work: Work, steps: Step[]): string {
  const done = `${steps.filter((step) => isDone(work, step)).length} of ${steps.length} steps are done.`;
  const blocked = steps.filter(({ mark }) => mark === "blocked");
  return [done, ...list("Ready now:", readySteps(work, steps)), ...list("Blocked:", blocked)].join("\n");
}

/** The newest notes that fit. */
export function notesOf({ notes }: Work): string {
  const text = notes.map((note) => `- ${note}`).join("\n");
  return text && `Notes from earlier steps:\n${text.length > MAX_NOTES ? `…${text.slice(-MAX_NOTES)}` : text}`;
}
