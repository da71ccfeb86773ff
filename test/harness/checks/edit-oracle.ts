import { reviseByAnchors } from "../../../src/features/edit/by-anchors.ts";
import { serialize } from "../../../src/features/edit/document.ts";
import { Refusal } from "../../../src/features/edit/refusal.ts";
import { View } from "../../../src/features/edit/view.ts";

const REPEATED = ["}", "}", "", "", "  }", "  return;", "  });", "  } else {"];

function randomFrom(seed) {
  let state = seed;
  return (limit) => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return Math.floor(((Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32) * limit);
  };
}

function longestCommon(a, b, equal) {
  let row = new Array(b.length + 1).fill(0);
  for (const item of a) {
    const next = [0];
    for (const [j, other] of b.entries()) next.push(equal(item, other) ? row[j] + 1 : Math.max(row[j + 1], next[j]));
    row = next;
  }
  return row.at(-1);
}

const bytesOf = (file) => Buffer.from(file.map(({ text, ending }) => text + ending).join(""));

/**
 * Plays one seeded history of reads, outside changes and batches against the engine. The oracle shares no code with
 * it: each line is an object, so it knows which line an anchor meant, which the engine must work out from bytes.
 *
 * Some histories leave the same bytes as a shorter one, as when a `}` is deleted and another is typed in its place.
 * Nothing that reads the file can tell the two apart, so a write that follows the shorter one counts as `misled`.
 */
function playHistory(seed, repeatedPercent, tally) {
  const random = randomFrom(seed);
  let serial = 0;
  const newText = () =>
    random(100) < repeatedPercent ? REPEATED[random(REPEATED.length)] : `  const value${serial++} = compute();`;
  const newLines = (count) =>
    Array.from({ length: count }, () => ({ text: newText(), ending: random(8) ? "\n" : "\r\n" }));
  let rounds = 0;
  const view = new View(seed, () => rounds++);
  let file = newLines(20 + random(60));
  let lastLook = file;
  let isDisguised = false;
  const showings = [];

  const look = () => {
    const shortest = lastLook === file ? 0 : longestCommon(lastLook, file, (a, b) => a.text === b.text);
    isDisguised ||= shortest > 0 && shortest > longestCommon(lastLook, file, (a, b) => a === b);
    view.sync(bytesOf(file));
    lastLook = file;
  };
  const show = (start, end) => {
    const anchors = view.show({ start, end }).map((row) => row.split(" ")[0]);
    if (anchors.length) showings.push(anchors.map((anchor, offset) => ({ anchor, line: file[start + offset] })));
  };
  const changeOutside = () => {
    const [at, size] = [random(file.length), 1 + random(4)];
    const block = file.slice(at, at + size);
    const rest = file.toSpliced(at, size);
    file = [
      () => file.toSpliced(at, 0, ...newLines(size)),
      () => rest,
      () => file.toSpliced(at, 1, { text: `changed ${serial++}`, ending: "\n" }),
      () => file.toSpliced(random(file.length + 1), 0, ...block.map((line) => ({ ...line }))),
      () => rest.toSpliced(random(rest.length + 1), 0, ...block),
    ][[0, 0, 0, 1, 1, 2, 2, 2, 3, 4][random(10)]]();
  };
  const proposeBatch = () => {
    const shown = showings[random(showings.length)];
    const edits = [];
    for (let at = random(shown.length), left = 1 + random(3); left-- && at < shown.length; at += 3 + random(20)) {
      const op = ["replace", "replace", "append", "prepend"][random(4)];
      const range = shown.slice(at, at + (op === "replace" ? 1 + random(3) : 1));
      const lines = Array.from({ length: random(3) + (op === "replace" ? 0 : 1) }, newText);
      edits.push({ op, pos: range[0].anchor, end: range.at(-1).anchor, lines, meant: range.map(({ line }) => line) });
    }
    return edits;
  };
  const expectedAfter = (edits) => {
    const isIntact = ({ meant }) => meant.every((line, offset) => file[file.indexOf(meant[0]) + offset] === line);
    if (!edits.every(isIntact)) return undefined;
    return file.flatMap((line) => {
      const edit = edits.find(({ meant }) => meant.includes(line));
      if (!edit) return line;
      const { op, meant, lines } = edit;
      const added = lines.map((text, offset) => ({ text, ending: (meant[offset] ?? meant.at(-1)).ending }));
      if (op === "replace") return line === meant[0] ? added : [];
      return op === "append" ? [line, ...added] : [...added, line];
    });
  };

  look();
  show(0, file.length);
  for (let step = 0; step < 4 && file.length > 8; step++) {
    for (let changes = random(3); changes--; ) changeOutside();
    look();
    const edits = proposeBatch();
    const expected = expectedAfter(edits);
    tally[expected ? "valid" : "stale"]++;
    try {
      const { document, origins, changed } = reviseByAnchors(view, edits);
      const written = serialize(document);
      if (!expected || !written.equals(bytesOf(expected)))
        return void tally[isDisguised ? "misled" : "wrong"].push(seed);
      view.advance(written, document, origins);
      file = lastLook = expected;
      for (const { start, end } of changed) show(Math.max(start - 1, 0), end + 1);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (expected) tally.refused++;
    }
  }
}

export function playHistories(count, repeatedPercent, firstSeed = 1) {
  const tally = { valid: 0, stale: 0, refused: 0, wrong: [], misled: [] };
  for (let seed = firstSeed; seed < firstSeed + count; seed++) playHistory(seed, repeatedPercent, tally);
  return tally;
}
