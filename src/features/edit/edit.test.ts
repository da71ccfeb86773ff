import { linkSync, lstatSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { playHistories } from "../../../test/harness/checks/edit-oracle.ts";
import { workbench } from "../../../test/harness/in-process/file-tools.ts";
import { replace } from "../../../test/harness/replies/anchors.ts";
import { soon } from "../../../test/harness/time.ts";
import { changeFiles, edit, formatHits, resolveAnchor } from "./index.ts";

const anchorsIn = (shown) =>
  Object.fromEntries([...shown.matchAll(/^(\d+)[a-z]+/gm)].map(([all, number]) => [number, all]));
const append = (pos, lines) => ({ op: "append", pos, lines });
const prepend = (pos, lines) => ({ op: "prepend", pos, lines });

/** A file `f` that has been read, with its anchors by line number. */
async function opened(bytes) {
  const bench = workbench([edit], { f: bytes });
  return { bench, at: anchorsIn(await bench.read("f")) };
}

describe("bytes", () => {
  const literal = [
    "+ plus",
    "- minus",
    ">>> quoted",
    "\tTab",
    "9999ab look-alike",
    "1: numbered",
    "$& \\n",
    "10px wide",
  ];
  test.each([
    [
      "endings of a range",
      "a\r\nb\nc\r\nd\n",
      (at) => [replace(at[2], ["1", "2", "3"], at[3])],
      "a\r\n1\n2\r\n3\r\nd\n",
    ],
    ["endings of inserts", "a\r\nb\n", (at) => [prepend(at[2], ["2"]), append(at[1], ["1"])], "a\r\n1\r\n2\nb\n"],
    ["a byte-order mark", "\xEF\xBB\xBFa\n", (at) => [prepend(at[1], ["é"])], "\xEF\xBB\xBF\xC3\xA9\na\n"],
    ["no final newline on append", "a\r\nb", (at) => [append(at[2], ["c"])], "a\r\nb\r\nc"],
    ["no final newline on delete", "a\nb", (at) => [replace(at[2], [])], "a"],
    ["stray bytes", "\xFF\xFE\nx\ry\nb\n", (at) => [replace(at[3], ["c"])], "\xFF\xFE\nx\ry\nc\n"],
    ["an empty file", "", () => [append(undefined, ["a"])], "a\n"],
    ["literal text", "  a\n", (at) => [replace(at[1], literal)], `${literal.join("\n")}\n`],
    [
      "the file as shown",
      "a\nb\nc\n",
      (at) => [append(at[3], ["d"]), replace(at[1], []), replace(at[3], ["C"])],
      "b\nC\nd\n",
    ],
    ["slips", "a\nb\n", (at) => JSON.stringify([replace(` ${at[1]} a`, "1\n2\n", ""), replace(at[2], null)]), "1\n2\n"],
  ])("%s", async (_name, before, edits, after) => {
    const { bench, at } = await opened(before);
    await bench.edit("f", { edits: edits(at) });
    expect(bench.get("f")).toBe(after);
  });

  test.each([
    ["a\r\nb\nc\r\n\xE9", { oldString: "a\nb\nc", newString: "1\n2\n3\n4" }, "1\r\n2\n3\r\n4\r\n\xE9"],
    ["\xEF\xBB\xBFx x\r\nx", { oldString: "x", newString: "$&y", replaceAll: true }, "\xEF\xBB\xBF$&y $&y\r\n$&y"],
    ["\ta  \n\tb\nc\n", { oldString: "\ta\n\tb \n", newString: "\tz\n" }, "\tz\nc\n"],
    ["a\r\nb\r\n", { oldString: "\nb\n", newString: "" }, "a"],
    ["a\n", { oldString: "a", newString: "b", edits: [], replaceAll: null }, "b\n"],
  ])("oldString in %j", async (before, args, after) => {
    const bench = workbench([edit], { f: before });
    await bench.edit("f", args);
    expect(bench.get("f")).toBe(after);
  });
});

describe("refusals", () => {
  const bytes = `a\nb\nc\ncaf\xE9\n${"x".repeat(2001)}\n`;
  test.each([
    ["overlap", (at) => [replace(at[1], [], at[2]), replace(at[2], ["x"], at[3])]],
    ["overlap", (at) => [replace(at[1], [], at[3]), append(at[2], ["x"])]],
    ["comes before", (at) => [replace(at[3], [], at[1])]],
    ["not a current anchor", (at) => [replace(at[1], ["fine"]), replace("99zz", [])]],
    ["without their anchors", (at) => [replace(at[1], [`${at[1]} A`, `${at[2]} b`], at[2])]],
    ["without their anchors", (at) => ({ oldString: "b", newString: `${at[2]} B` })],
    ["cut short", (at) => [replace(at[5], ["x"])]],
    ["not UTF-8", (at) => [replace(at[4], ["caf\uFFFD!"])]],
    ["already reads", (at) => [replace(at[1], ["a"])]],
    ["occurs 2 times", () => ({ oldString: "c", newString: "d" })],
    ["not in the file", () => ({ oldString: "zebra", newString: "d" })],
    [/indented differently.*\n2[a-z]{2} b/s, () => ({ oldString: "  a\n  b", newString: "  d" })],
    ["not an anchor", (at) => [replace(`${at[1]}-${at[2]}`, ["x"])]],
    ["not an anchor", (at) => [replace(`${at[1]} a\n${at[2]} b`, ["x"])]],
    ["use write", () => ({ oldString: "", newString: "d" })],
    [/no argument "to".*Call it like/s, (at) => [{ ...replace(at[1], []), to: at[2] }]],
    [/not an anchor.*Call it like/s, () => [replace("2", [])]],
    [/lines.*Call it like/s, (at) => [{ op: "replace", pos: at[1] }]],
    [/needs pos/, () => [replace(undefined, [])]],
    [/both strings/, () => ({ oldString: "a" })],
  ])("%s", async (reason, change) => {
    const { bench, at } = await opened(bytes);
    await expect(bench.edit("f", change(at))).rejects.toThrow(reason);
    expect(bench.get("f")).toBe(bytes);
  });

  test("files that are binary, too large or missing", async () => {
    const bench = workbench([edit], { binary: "a\0", large: "" });
    truncateSync(bench.path("large"), 21 * 2 ** 20);
    const swap = { oldString: "a", newString: "b" };
    await expect(bench.edit("binary", swap)).rejects.toThrow("binary");
    await expect(bench.edit("large", swap)).rejects.toThrow("20 MB");
    await expect(bench.edit("missing", swap)).rejects.toThrow("does not exist");
  });

  test("a range whose middle was never shown", async () => {
    const bench = workbench([edit], { f: "a\nb\nc\n" });
    const at = anchorsIn(`${await bench.read("f", { limit: 1 })}\n${await bench.read("f", { offset: 3 })}`);
    await expect(bench.edit("f", [replace(at[1], [], at[3])])).rejects.toThrow(/not shown.*2[a-z]{2} b/s);
  });
});

describe("staleness", () => {
  const first = "function firstOfTwo() {\n  run();\n}\n";
  const second = "function secondOfTwo() {\n  run();\n}\n";
  test.each([
    ["lines added above", first, `top\n${first}`, 2, `top\n${first.replace("  run();", "X")}`],
    ["new line endings", "a\nb\n", "a\r\nb\r\n", 2, "a\r\nX\r\n"],
    ["a moved line", "import { late } from 'z';\na\nb\n", "a\nb\nimport { late } from 'z';\n", 1, "a\nb\nX\n"],
  ])("follows %s", async (_name, before, outside, line, after) => {
    const { bench, at } = await opened(before);
    bench.put("f", outside);
    await bench.edit("f", [replace(at[line], ["X"])]);
    expect(bench.get("f")).toBe(after);
  });

  test.each([
    ["a changed line", "a\nb\nc\n", "a\nB\nc\n", [2]],
    ["a changed middle", "a\nb\nc\n", "a\nB\nc\n", [1, 3]],
    ["a deleted middle", "a\nb\nc\n", "a\nc\n", [1, 3]],
    ["one more of a kind", "a\nx\nx\nb\n", "a\nx\nx\nx\nb\n", [2]],
    ["twins that swapped places", first + second, second + first, [2]],
    ["a copy whose original changed", `${first}a\nb\nc\nd\n`, `${second}a\nb\nc\nd\n${first}`, [1]],
  ])("refuses %s, and shows anchors that work", async (_name, before, outside, [pos, end]) => {
    const { bench, at } = await opened(before);
    bench.put("f", outside);
    const refusal = await bench.edit("f", [replace(at[pos], ["X"], at[end])]).catch((error) => error.message);
    expect([refusal, bench.get("f")]).toEqual([expect.stringContaining("Nothing was written"), outside]);
    const [number, anchor] = Object.entries(anchorsIn(refusal)).at(-1);
    await bench.edit("f", [replace(anchor, ["X"])]);
    expect(bench.get("f").split("\n")[number - 1]).toBe("X");
  });

  test("follows the smallest change that explains the bytes, since a retyped line leaves no trace", async () => {
    const { bench, at } = await opened("a\nb\nc\n");
    bench.put("f", "a\n");
    bench.put("f", "a\nb\n");
    await bench.edit("f", [replace(at[2], ["X"])]);
    expect(bench.get("f")).toBe("a\nX\n");
  });

  test("follows its own edits among lines that are all alike, and never gives an anchor twice", async () => {
    const { bench, at } = await opened("x\n".repeat(5));
    const session = bench.belay.session("main");
    const given = new Set();
    for (let round = 0; round < 700; round++) {
      bench.put("other", `${round}\n`);
      const file = bench.path("other");
      given.add(anchorsIn(formatHits(bench.belay, session, [{ file, line: 1 }], new Set([file]), 1))[1]);
    }
    expect(given.size).toBe(700);
    expect(resolveAnchor(bench.belay, session, bench.path("other"), [...given].at(-1))).toBe(1);
    await bench.edit("f", [prepend(at[1], ["x", "x"])]);
    await bench.edit("f", [replace(at[3], ["y"])]);
    expect(bench.get("f")).toBe("x\nx\nx\nx\ny\nx\nx\n");
  });

  test.each([0, 35, 100])("writes no wrong line and loses no change with %i in 100 lines repeated", (percent) => {
    const { valid, stale, refused, wrong } = playHistories(300, percent);
    expect(wrong).toEqual([]);
    expect(stale).toBeGreaterThan(50);
    expect(refused / valid).toBeLessThan(percent === 100 ? 0.1 : 0.02);
  });
});

describe("replies", () => {
  test("point out a doubled neighbour, but not nested brackets", async () => {
    const { bench, at } = await opened("<ul>\n  <li>a</li>\n</ul>\nif (a) {\n  b();\n}\n");
    const reply = await bench.edit("f", [replace(at[2], ["  <li>b</li>", "</ul>"])]);
    expect(reply).toContain("Check lines 3-4: your text doubles what already stood below it.");
    await bench.edit("f", [replace(anchorsIn(reply)[4], [])]);
    expect(await bench.edit("f", [replace(at[5], ["  if (b) {", "  }"])])).not.toContain("doubles");
  });

  test("show the ends of a long insert, whose whole range can then be replaced", async () => {
    const { bench, at } = await opened("a\nb\n");
    const reply = await bench.edit("f", [
      append(
        at[1],
        Array.from({ length: 99 }, (_, n) => `${n}`),
      ),
    ]);
    expect(reply.split("\n")).toHaveLength(10);
    await bench.edit("f", [replace(anchorsIn(reply)[2], ["c"], anchorsIn(reply)[100])]);
    expect(bench.get("f")).toBe("a\nc\nb\n");
  });
});

describe("the write path", () => {
  test("refuses a parallel range that would swallow another call's change", async () => {
    const { bench, at } = await opened("a\nb\nc\n");
    const calls = [[replace(at[2], ["B"])], [replace(at[1], ["all"], at[3])]].map((edits) => bench.edit("f", edits));
    expect((await Promise.allSettled(calls)).filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  });

  test("keeps what the user changes during the prompt, and asks again if the diff differs", async () => {
    const bench = workbench([edit], { f: "x\n" });
    const diffs = [];
    bench.permit = async ({ diff }) => diffs.push(diff) === 1 && bench.put("f", "x\nmine\nx\n");
    await bench.edit("f", { oldString: "x", newString: "y", replaceAll: true });
    expect([bench.get("f"), diffs.length]).toEqual(["y\nmine\ny\n", 2]);
  });

  test("writes several files or none, and keeps links", async () => {
    const bench = workbench([edit], { a: "1\n", b: "1\n" });
    linkSync(bench.path("a"), bench.path("hard"));
    symlinkSync("new/target", bench.path("dangling"));
    const write = (...names) =>
      changeFiles(
        bench.belay,
        bench.context(),
        names.map((name) => ({ path: bench.path(name), change: () => Buffer.from("2\n") })),
      );
    bench.permit = async ({ path }) => {
      if (path.endsWith("denied")) throw new Error("Denied");
    };
    await expect(write("a", "denied")).rejects.toThrow("Denied");
    await expect(write("a", "b", "c", "c/below")).rejects.toThrow();
    expect(["a", "b"].map(bench.get)).toEqual(["1\n", "1\n"]);
    await write("a", "dangling");
    expect(["hard", "new/target"].map(bench.get)).toEqual(["2\n", "2\n"]);
    expect(lstatSync(bench.path("dangling")).isSymbolicLink()).toBe(true);
    expect(readdirSync(bench.path("")).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test("puts back a byte-order mark that the formatter drops", async () => {
    const { bench, at } = await opened("\xEF\xBB\xBFa\n");
    bench.belay.host.format = async () => bench.put("f", "b;\n");
    expect(await bench.edit("f", [replace(at[1], ["b"])])).toMatch(/formatted.\n1[a-z]{2} b;$/);
    expect(bench.get("f")).toBe("\xEF\xBB\xBFb;\n");
  });

  test.each([
    ["succeeds", (belay, session, call) => belay.calls.after(session, call, "")],
    ["fails", (belay, session, call) => belay.calls.failed(session, call.id)],
    ["is cut off", (belay, session) => belay.dispatcher.emit("abort", { session, reason: "" })],
  ])("holds an edit back until the host's patches to its file are over, when the last %s", async (_name, end) => {
    const { bench, at } = await opened("a\nb\nc\n");
    const { belay } = bench;
    const other = belay.session("other");
    const [first, last] = ["1", "2"].map((id) => ({
      id,
      name: "patch",
      kind: "patch",
      args: {},
      paths: [bench.path("f")],
    }));
    for (const call of [first, last]) await belay.calls.before(other, call);
    const readByHost = bench.get("f");
    await belay.calls.after(other, first, "");

    const attempts = vi.spyOn(belay.store, "transaction");
    const editing = bench.edit("f", [replace(at[1], ["A"])]);
    await soon(() => expect(attempts.mock.calls.length).toBeGreaterThan(20));
    bench.put("f", readByHost.replace("c", "C"));
    await end(belay, other, last);
    await editing;
    expect(bench.get("f")).toBe("A\nb\nC\n");
  });

  test("takes over the lock of a process that died", async () => {
    const { bench, at } = await opened("a\n");
    bench.belay.store.records("file-lock").put(bench.path("f"), "", { pid: process.pid, started: "long ago" });
    await bench.edit("f", [replace(at[1], ["b"])]);
    expect(bench.get("f")).toBe("b\n");
  });
});

test.each([true, false])("the write guard, with hashline_edit %s", async (hashline_edit) => {
  const bench = workbench([edit], { f: "a\nb\n", empty: "" }, { hashline_edit });
  await expect(bench.write("f", "x")).rejects.toThrow("not read it");
  await bench.read("f", { limit: 1 });
  await expect(bench.write("f", "x")).rejects.toThrow("from line 2");
  const shown = await bench.read("f", { offset: 2 });
  if (hashline_edit) {
    await expect(bench.write("f", shown)).rejects.toThrow("without their anchors");
    await bench.edit("f", { oldString: "a", newString: "A" });
  } else expect([shown, bench.belay.kit.tools]).toEqual(["2: b", []]);
  for (const name of ["f", "f", "empty", "new", "new"]) await bench.write(name, `${name}\nkept\n`);
  bench.put("f", "theirs\nkept\n");
  if (hashline_edit) await bench.edit("f", { oldString: "kept", newString: "mine" });
  await expect(bench.write("f", "x")).rejects.toThrow("has changed");
});
