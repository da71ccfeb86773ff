prompt: Make `npm test` pass by bringing src/csv.js in line with the README. Do not change the tests.
goal: npm test
files:
  README.md: |
    `parseCsv(text)` gives an array of rows. Rows end with LF or CRLF, and a final line ending adds no row.
    A field in double quotes may hold commas, line endings and quotes, which are doubled. Empty fields are kept.
  src/csv.js: |
    export function parseCsv(text) {
      return text.split("\n").map((line) => line.split(","));
    }
  test/csv.test.js: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { parseCsv } from "../src/csv.js";

    test("quoted commas", () => assert.deepEqual(parseCsv('a,"b,c"'), [["a", "b,c"]]));
    test("a final newline", () => assert.deepEqual(parseCsv("a\nb\n"), [["a"], ["b"]]));
solution: |
  cat > src/csv.js <<'END'
  export function parseCsv(text) {
    const rows = [[]];
    for (const [, quoted, plain, end] of text.replace(/\r?\n$/, "").matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/g)) {
      rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
      if (!end) break;
      if (end !== ",") rows.push([]);
    }
    return rows;
  }
  END
hidden: |
  import { parseCsv } from "./src/csv.js";
  assert.deepEqual(parseCsv('a,"b,c"\r\n"say ""hi""","x\ny"\r\n'), [["a", "b,c"], ['say "hi"', "x\ny"]]);
  assert.deepEqual(parseCsv(',a,\n"",b'), [["", "a", ""], ["", "b"]]);
