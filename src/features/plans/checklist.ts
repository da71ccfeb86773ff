export type Mark = "open" | "done" | "blocked";

export interface Step {
  /** The plan's own label, such as 3 or F1, or else its place in the list. */
  id: string;
  title: string;
  mark: Mark;
  checks: string[];
  /** The steps that must be done first. */
  after: string[];
  /** A final review, which comes after all other steps. */
  final: boolean;
  /** Counted from 0. */
  line: number;
}

const MAX_STEPS = 1000;
const MARKS: Record<string, Mark> = { x: "done", X: "done", "✓": "done", "✔": "done", "✅": "done", "~": "blocked" };
const BOXES: Record<Mark, string> = { open: "[ ]", done: "[x]", blocked: "[~]" };

const FENCE = /^\s*(?:[-*+]\s+)?(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)$/;
/** Any mark makes a box, such as the `[-]` and `[/]` of other tools, and one that is not known leaves it open. */
const CHECKBOX = /^(\s*)(?:[-*+]|(\d+)[.)])\s*\[ *([xX]|[^\w\s\]]?)\uFE0F? *\](?!\()\s*(.*)$/u;
const LABEL = /^[*_]*(?:(?:step|task)\s+)?(F?\d+(?:\.\d+)*)[*_]*[.):][*_]*\s+(.*)$/i;
const FIELD = /^\s*(?:[-*+]\s+(?:\[.\]\s+)?)?[*_]*(checks?|after|depends on|blocked by)[*_]*\s*:[*_]*\s*(.*)$/i;
const INLINE_FIELD = /[(—–|;,.-]\s*[*_]*(checks?|after|depends on|blocked by)[*_]*:[*_]*\s*(.*)$/i;
const LOOSE_CHECK = /^[\s*_+-]*checks?[*_]*:[\s*_]*`/i;
const CODE_SPAN = /(`+)(.+?)\1(?!`)/g;

/** Lines, each with its own ending. */
const linesOf = (text: string): string[] => text.split(/(?<=\n|\r(?!\n))/);

/** The text without comments, and with a check's one-line code block moved up to its label. No line moves. */
const plain = (text: string): string =>
  text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ")
    .replace(/^[ \t]*<!--.*?(?:-->|(?!.))/gms, (comment) => comment.replace(/[^\n]/g, ""))
    .replace(/(\bchecks?[*_]*:[*_]*) *\n[ \t]*```\w*\n[ \t]*(\S.*)\n[ \t]*```/gi, "$1 `` $2 ``\n\n\n");

/**
 * The steps of a plan: the outermost checkboxes under "TODOs" and "Final Verification Wave" or, in a plan without
 * "TODOs", everywhere. Throws, naming the line, where a step cannot be understood.
 */
export function parsePlan(text: string): Step[] {
  if (text.includes("\0")) throw new Error("it is not UTF-8 text");
  const found: (Step & { section: string })[] = [];
  const sections = new Set<string>();
  let section = "";
  let sectionLevel = 0;
  let fence: string | undefined;
  let fenceLine = 0;
  let step: Step | undefined;
  let stepIndent = 0;
  for (const [index, raw] of linesOf(plain(text)).entries()) {
    const line = raw.trimEnd().replaceAll("\t", "    ");
    const fenceMark = FENCE.exec(line)?.[1];
    if (fence || fenceMark) {
      if (!fence) [fence, fenceLine] = [fenceMark, index];
      else if (fenceMark?.startsWith(fence)) fence = undefined;
      continue;
    }
    const [, hashes, heading = ""] = HEADING.exec(line) ?? [];
    const [box, indent = "", number, mark = "", rest = ""] = CHECKBOX.exec(line) ?? [];
    if (hashes) {
      const named = /^\W*(todos?|final verification)\b/i.exec(heading)?.[1]?.toLowerCase().replace(/s$/, "");
      if ((named && hashes.length > 1) || hashes.length <= sectionLevel)
        [section, sectionLevel] = named && hashes.length > 1 ? [named, hashes.length] : ["", 0];
      sections.add(section);
      step = undefined;
    } else if (box && (!step || indent.length < stepIndent + 2)) {
      const [, label = number ?? "", title = rest] = LABEL.exec(rest) ?? [];
      const final = section === "final verification" || /^F/i.test(label);
      const entry = {
        id: label.toUpperCase(),
        title,
        mark: MARKS[mark] ?? "open",
        checks: [],
        after: [],
        final,
        line: index,
        section,
      };
      found.push(entry);
      [step, stepIndent] = [entry, indent.length];
      readFields(step, INLINE_FIELD.exec(title), index);
    } else if (step) readFields(step, FIELD.exec(line), index);
    else if (section && LOOSE_CHECK.test(line)) throw new Error(`the check on line ${index + 1} is under no step`);
  }
  if (fence) throw new Error(`the code block on line ${fenceLine + 1} is never closed`);
  const isStep = (box: { section: string }): boolean => !!box.section || !sections.has("todo");
  const stray = found.find((box) => !isStep(box) && box.checks.length);
  if (stray) throw new Error(`the step on line ${stray.line + 1} has a check, but is not under the TODOs heading`);
  return labelled(found.filter(isStep).map(({ section, ...each }) => each));
}

function readFields(step: Step, field: RegExpExecArray | null, index: number): void {
  if (!field) return;
  const [, name = "", value = ""] = field;
  const next = INLINE_FIELD.exec(value.replace(CODE_SPAN, (span) => " ".repeat(span.length)));
  const own = value.slice(0, next?.index).trim();
  if (!/^check/i.test(name)) {
    const list = /^[[(]?\s*(?:(?:steps?|tasks?|and|[#,&]|F?\d+(?:\.\d+)*(?:\s*[-–]\s*\d+)?)\s*)*/i.exec(own)?.[0] ?? "";
    for (const [, first = "", last] of list.matchAll(/(F?\d+(?:\.\d+)*)(?:\s*[-–]\s*(\d+))?/gi)) {
      const span = Math.min(Number(last) - Number(first), MAX_STEPS);
      step.after.push(
        ...(span > 0 ? Array.from({ length: span + 1 }, (_, n) => `${Number(first) + n}`) : [first.toUpperCase()]),
      );
    }
  } else if (!/^(?:none|n\/a|manual)\b/i.test(own)) {
    // Only the commands that lead the value count: in "`make` prints `ok`", ok is none.
    const leading = /^(?:run\s+)?(?:(?:and|then|&&|[,;+\s])*(`+).+?\1(?!`))+/i.exec(own)?.[0];
    if (!leading) throw new Error(`the check on line ${index + 1} must be a command in backticks`);
    step.checks.push(...[...leading.matchAll(CODE_SPAN)].map(([, , command = ""]) => command.trim()));
  }
  if (next) readFields(step, INLINE_FIELD.exec(value.slice(next.index)), index);
}

/** Gives each step an id of its own, and checks that the steps can be put in order. */
function labelled(steps: Step[]): Step[] {
  if (steps.length > MAX_STEPS) throw new Error(`it has more than ${MAX_STEPS} steps`);
  const ids = new Set(steps.map(({ id }) => id));
  // Numbers that start again in each section, or are missing, give way to places in the list.
  const byPlace = steps.filter(({ id }) => id).length > ids.size - Number(ids.has(""));
  if (byPlace && steps.some(({ after }) => after.length))
    throw new Error('two steps share a number, so "Depends on" is ambiguous');
  for (const [index, step] of steps.entries()) {
    if (byPlace || !step.id) step.id = !byPlace && ids.has(`${index + 1}`) ? `${index + 1}B` : `${index + 1}`;
  }
  const known = new Set(steps.map(({ id }) => id));
  const stray = steps.find(({ after }) => after.some((id) => !known.has(id)));
  if (stray) throw new Error(`step ${stray.id} comes after a step that does not exist`);
  // Steps mostly depend on earlier ones, so one pass in order usually places them all.
  const unplaced = new Set(known);
  for (const wave of [steps.filter(({ final }) => !final), steps]) {
    for (let before = 0; before !== unplaced.size; ) {
      before = unplaced.size;
      for (const { id, after } of wave) if (!after.some((other) => unplaced.has(other))) unplaced.delete(id);
    }
    if (wave.some(({ id }) => unplaced.has(id)))
      throw new Error(`steps ${[...unplaced].join(", ")} wait for each other`);
  }
  return steps;
}

/** The unfinished steps that wait for none of the others. */
export function unhindered(unfinished: Step[]): Step[] {
  const ids = new Set(unfinished.map(({ id }) => id));
  const onlyFinal = unfinished.every(({ final }) => final);
  return unfinished.filter(({ after, final }) => (onlyFinal || !final) && !after.some((id) => ids.has(id)));
}

/** The plan with one step's box changed, and every other byte as it was. */
export function withMark(text: string, { line }: Step, mark: Mark): string {
  return linesOf(text)
    .map((each, index) => (index === line ? each.replace(/\[[^\]]*\]/, BOXES[mark]) : each))
    .join("");
}
