/** The largest table that one comparison fills. Past it, only lines beside one that is unique are followed. */
const MAX_CELLS = 4_000_000;
/** How much text a block needs before the same text in another place counts as the block, moved. */
const MIN_MOVED_CHARACTERS = 16;
/** How many lines in a row must match before repeated lines, such as `}`, count as the same ones. */
const MIN_RUN = 3;

const NONE = -1;
const DISPUTED = -2;

/** Line `from` of the old text and the `length - 1` after it stand at `to` in the new text. */
interface Run {
  from: number;
  to: number;
  length: number;
}

/**
 * For each new line, the index of the old line that it is, or -1 if it is new or that is in doubt.
 *
 * There are two witnesses: the shortest edit scripts, where all of them agree, and the lines that occur once in each
 * text, with the equal lines around them. A line on which they differ is dropped. A diff library would instead pick
 * one script, which is a guess wherever lines repeat.
 */
export function align(before: string[], after: string[]): Int32Array {
  const { a, b, inA, inB } = numbered(before, after);
  const isUnique = (line: number): boolean => inA[a[line] as number] === 1 && inB[a[line] as number] === 1;
  const scripted = agreedPairs(a, b, inA, inB);
  const neighboured = runsAroundUniqueLines(a, b, isUnique);

  const targets = new Int32Array(a.length).fill(NONE);
  const sources = new Int32Array(b.length).fill(NONE);
  for (const { from, to, length } of [...(scripted ?? []), ...neighboured]) {
    for (let i = from, j = to; i < from + length; i++, j++) {
      targets[i] = targets[i] === NONE || targets[i] === j ? j : DISPUTED;
      sources[j] = sources[j] === NONE || sources[j] === i ? i : DISPUTED;
    }
  }

  const origins = new Int32Array(b.length).fill(NONE);
  const accept = ({ from, to, length }: Run): void => {
    for (let i = from, j = to; i < from + length; i++, j++) if (targets[i] === j && sources[j] === i) origins[j] = i;
  };
  for (const run of scripted ?? []) {
    const { from, to, length } = run;
    const atEdge = from + to === 0 || (from + length === a.length && to + length === b.length);
    if (atEdge || length >= MIN_RUN || isUnique(from) || isUnique(from + length - 1)) accept(run);
  }
  // A block that was copied and then changed at its source leaves doubled, new or lost lines. One that moved does not.
  const movedCleanly = ({ from, to, length }: Run): boolean => {
    if (a.subarray(from, from + length).some((text) => (inB[text] as number) > (inA[text] as number))) return false;
    const inItsPlace = from ? (targets[from - 1] as number) + 1 : 0;
    const around = [targets[from - 1], targets[from + length], sources[to - 1], sources[to + length]];
    return !around.includes(NONE) && sources[inItsPlace] !== NONE;
  };
  for (const run of neighboured) {
    // The repeated lines at its ends may as well belong to its neighbours.
    let { from, to, length } = run;
    for (; !isUnique(from); length--) [from, to] = [from + 1, to + 1];
    while (!isUnique(from + length - 1)) length--;
    if (origins[to] !== NONE || (scripted && !movedCleanly(run))) continue;
    const text = before.slice(from, from + length).join("");
    if (text.replace(/\s+/g, "").length > MIN_MOVED_CHARACTERS) accept({ from, to, length });
  }
  return origins;
}

/** Each line as a number that equal lines share, and how often each number occurs on either side. */
function numbered(before: string[], after: string[]): Record<"a" | "b" | "inA" | "inB", Int32Array> {
  const numbers = new Map<string, number>();
  const convert = (lines: string[]): [Int32Array, Int32Array] => {
    const converted = new Int32Array(lines.length);
    const counts = new Int32Array(before.length + after.length);
    lines.forEach((line, index) => {
      const number = numbers.get(line) ?? numbers.size;
      if (number === numbers.size) numbers.set(line, number);
      converted[index] = number;
      counts[number] = (counts[number] as number) + 1;
    });
    return [converted, counts];
  };
  const [a, inA] = convert(before);
  const [b, inB] = convert(after);
  return { a, b, inA, inB };
}

function runsAroundUniqueLines(a: Int32Array, b: Int32Array, isUnique: (line: number) => boolean): Run[] {
  const places = new Int32Array(a.length + b.length);
  for (let j = 0; j < b.length; j++) places[b[j] as number] = j;
  const runs: Run[] = [];
  for (let i = 0; i < a.length; i++) {
    if (!isUnique(i)) continue;
    const shift = (places[a[i] as number] as number) - i;
    let from = i;
    while (from > 0 && a[from - 1] === b[from - 1 + shift]) from--;
    while (i + 1 < a.length && a[i + 1] === b[i + 1 + shift]) i++;
    runs.push({ from, to: from + shift, length: i + 1 - from });
  }
  return runs;
}

/** The pairs of lines that every longest common subsequence holds, unless the table would be too large. */
function agreedPairs(a: Int32Array, b: Int32Array, inA: Int32Array, inB: Int32Array): Run[] | undefined {
  // A line that the other side lacks pairs with nothing, and would only widen the table.
  const shared = (lines: Int32Array, inOther: Int32Array): Int32Array =>
    lines.map((_, index) => index).filter((index) => inOther[lines[index] as number]);
  const [rows, columns] = [shared(a, inB), shared(b, inA)];
  const [x, y] = [rows.map((index) => a[index] as number), columns.map((index) => b[index] as number)];
  const longest = lengthTable(x, y);
  if (!longest) return undefined;

  // All shortest scripts lie between the one that deletes first and the one that inserts first.
  const walk = (down: number, right: number): Int32Array => {
    const partners = new Int32Array(x.length).fill(NONE);
    for (let i = 0, j = 0; i < x.length && j < y.length; ) {
      const canSkip = longest(i + down, j + right) === longest(i, j);
      if (!canSkip && x[i] === y[j]) partners[i++] = j++;
      else {
        i += canSkip ? down : right;
        j += canSkip ? right : down;
      }
    }
    return partners;
  };
  const insertingFirst = walk(0, 1);
  const runs: Run[] = [];
  walk(1, 0).forEach((column, row) => {
    if (column === NONE || column !== insertingFirst[row]) return;
    const [from, to, last] = [rows[row] as number, columns[column] as number, runs.at(-1)];
    if (last && last.from + last.length === from && last.to + last.length === to) last.length++;
    else runs.push({ from, to, length: 1 });
  });
  return runs;
}

/** The length of the longest subsequence common to `x` from `i` and `y` from `j`, in a band round the diagonal. */
function lengthTable(x: Int32Array, y: Int32Array): ((i: number, j: number) => number) | undefined {
  for (let slack = 2; ; slack *= 4) {
    const lowest = Math.min(0, y.length - x.length) - slack;
    // One cell on each side stays at -1, as the band's wall.
    const width = Math.abs(y.length - x.length) + 2 * slack + 3;
    if ((x.length + 1) * width > MAX_CELLS) return undefined;
    const table = new Int32Array((x.length + 1) * width).fill(-1);
    const cell = (i: number, j: number): number => i * width + j - i - lowest + 1;
    for (let i = x.length; i >= 0; i--) {
      for (let j = Math.min(y.length, i + lowest + width - 3); j >= Math.max(0, i + lowest); j--) {
        const at = cell(i, j);
        if (i === x.length || j === y.length) table[at] = 0;
        else if (x[i] === y[j]) table[at] = (table[at + width] as number) + 1;
        else table[at] = Math.max(table[at + 1] as number, table[at + width - 1] as number);
      }
    }
    const longest = (i: number, j: number): number => table[cell(i, j)] as number;
    if (Math.min(x.length, y.length) - longest(0, 0) <= slack) return longest;
  }
}
