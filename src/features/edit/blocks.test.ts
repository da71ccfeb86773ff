import { expect, test } from "vitest";
import { workbench } from "../../../test/harness/in-process/file-tools.ts";
import { anchorOf } from "../../../test/harness/replies/anchors.ts";
import { edit } from "./index.ts";

const SOURCE = "\xEF\xBB\xBF// caf\xE9\r\nfunction a() {\r\n  return '}';\r\n}\r\nfunction b() {\r\n}\r\n";
const block = (pos, lines) => ({ op: "replace_block", pos, lines });

test("replaces whole blocks where they now stand, and keeps every other byte", async () => {
  const bench = workbench([edit], { "a.js": SOURCE });
  const shown = await bench.read("a.js");
  bench.put("a.js", SOURCE.replace("function a", "let moved;\r\nfunction a"));
  await bench.edit("a.js", [
    block(anchorOf(shown, "function a() {"), ["const a = 1;"]),
    block(anchorOf(shown, "function b() {"), []),
  ]);
  expect(bench.get("a.js")).toBe("\xEF\xBB\xBF// caf\xE9\r\nlet moved;\r\nconst a = 1;\r\n");
});

test("refuses a block that was not shown whole, has changed, or is none", async () => {
  const bench = workbench([edit], { "a.js": SOURCE });
  const replaceAt = (shown, text) => bench.edit("a.js", [block(anchorOf(shown, text), ["x"])]);
  const start = await bench.read("a.js", { limit: 2 });
  await expect(replaceAt(start, "function a() {")).rejects.toThrow("were not shown");
  const whole = await bench.read("a.js");
  await expect(replaceAt(whole, "}")).rejects.toThrow("Use replace with pos and end");
  const changed = SOURCE.replace("'}'", "2");
  bench.put("a.js", changed);
  await expect(replaceAt(whole, "function a() {")).rejects.toThrow(/have changed.*return 2/s);
  expect(bench.get("a.js")).toBe(changed);
});
