import { expect, test } from "vitest";
import { introduced } from "./introduced.ts";

/** Each line with a "!" has the same error. */
const report = (lines) => ({
  text: lines.split(" ").join("\n"),
  diagnostics: lines
    .split(" ")
    .flatMap((text, line) => (text.includes("!") ? { range: { start: { line } }, message: `See line ${line}` } : [])),
});

test.each([
  ["pushed down", "a x! b", "n n a x! b", []],
  ["moved past other lines", "x! a b c", "a b c x!", []],
  ["on a line that was rewritten", "a x! b", "a y! b", []],
  ["copied above", "a b x! c", "x! a b x! c", [0]],
  ["copied below", "x! a b", "x! a b x!", [3]],
  ["mended here and made anew there", "x! a b c", "x a b y!", [3]],
  ["caused on an untouched line", "a b", "a b!", [1]],
])("tells old from new for an error that is %s", (_, before, after, lines) => {
  expect(introduced(report(before), report(after)).map(({ range }) => range.start.line)).toEqual(lines);
});
