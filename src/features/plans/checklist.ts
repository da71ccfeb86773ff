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
const SECTION = /^\W*(?:(todos?)|final verification)\b/i;
/** Any mark makes a box, such as the `[-]` and `[/]` of other tools, and one that is not known leaves it open. */
const CHECKBOX = /^(\s*)(?:[-*+]|(\d+)[.)])\s*\[ *([xX]|[^\w\s\]]?)\uFE0F? *\](?!\()\s*(.*)$/u;
const LABEL = /^[*_]*(?:(?:step|task)\s+)?(F?\d+(?:\.\d+)*)[*_]*[.):][*_]*\s+(.*)$/i;
const FIELD = /^\s*(?:[-*+]\s+(?:\[.\]\s+)?)?[*_]*(checks?|after|depends on|blocked by)[*_]*\s*:[*_]*\s*(.*)$/i;
const INLINE_FIELD = /[(—–|;,.-]\s*[*_]*(checks?|after|depends on|blocked by)[*_]*:[*_]*\s*(.*)$/i;
const LOOSE_CHECK = /^[\s*_+-]*checks?[*_]*:[\s*_]*`/i;
const CODE_SPAN = /(`+)(.+?)\1(?!`)/g;

/** The text without comments, and with a check's one-line code block moved up to its label. No line moves. */
const plain = (text: string): string =>
  text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ")
    .replace(/^[ \t]*<!--.*?(?:-->|(?!.))/gms, (comment) => comment.replace(/[^\n]/g, ""))
    .replace(/(\bchecks?[*_]*:[*_]*) *\n[ \t]*```\w*\n[ \t]*(\S.*)\n[ \t]*```/gi, "$1 `` $2 ``\n\n\n");

/** The lines that are not in a code block, each with its place. */
function* outsideFences(text: string): Generator<[index: number, line: string]> {
  let open: { fence: string; index: number } | undefined;
  for (const [index, line] of text.split("\n").entries()) {
    const fence = FENCE.exec(line)?.[1];
    if (!open && fence) open = { fence, index };
    else if (!open) yield [index, line.trimEnd().replaceAll("\t", "    ")];
    else if (fence?.startsWith(open.fence)) open = undefined;
  }
  if (open) throw new Error(`the code block on line ${open.index + 1} is never closed`);
}

/**
 * The steps of a plan: the outermost checkboxes under "TODOs" and "Final Verification Wave" or, in a plan without
 * "TODOs", everywhere. Throws, naming the line, where a step cannot be understood.
 */
export function parsePlan(text: string): Step[] {
  if (text.includes("\0")) throw new Error("it is not UTF-8 text");
  const all: Step[] = [];
  const inSections = new Set<Step>();
  let hasTodos = false;
  let section: { isFinal: boolean; level: number } | undefined;
  let step: Step | undefined;
  let stepIndent = 0;
  for (const [index, line] of outsideFences(plain(text))) {
    const [, hashes, heading = ""] = HEADING.exec(line) ?? [];
    const [box, indent = "", number, mark = "", rest = ""] = CHECKBOX.exec(line) ?? [];
    if (hashes) {
      const [isSection, todos] = (hashes.length > 1 && SECTION.exec(heading)) || [];
      if (isSection) section = { isFinal: !todos, level: hashes.length };
      else if (section && hashes.length <= section.level) section = undefined;
      if (todos) hasTodos = true;
      step = undefined;
    } else if (box && (!step || indent.length < stepIndent + 2)) {
      const [, label = number ?? "", title = rest] = LABEL.exec(rest) ?? [];
      const final = section?.isFinal || /^F/i.test(label);
      step = { id: label.toUpperCase(), title, mark: MARKS[mark] ?? "open", checks: [], after: [], final, line: index };
      stepIndent = indent.length;
      all.push(step);
      if (section) inSections.add(step);
      readFields(step, INLINE_FIELD.exec(title), index);
    } else if (step) readFields(step, FIELD.exec(line), index);
    else if (section && LOOSE_CHECK.test(line)) throw new Error(`the check on line ${index + 1} is under no step`);
  }
  if (!hasTodos) return labelled(all);
  const stray = all.find((each) => each.checks.length && !inSections.has(each));
  if (stray) throw new Error(`the step on line ${stray.line + 1} has a check, but is not under the TODOs heading`);
  return labelled([...inSections]);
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
  const linesWithEndings = text.split(/(?<=\n|\r(?!\n))/);
  return linesWithEndings
    .map((each, index) => (index === line ? each.replace(/\[[^\]]*\]/, BOXES[mark]) : each))
    .join("");
}
