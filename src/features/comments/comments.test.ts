import { expect, test } from "vitest";
import { workbench } from "../../../test/harness/in-process/file-tools.ts";
import { comments } from "./index.ts";

const faultsIn = (output) =>
  [...output.matchAll(/:(\d+) ".*" (\w+)/g)].map(([, line, verb]) => `${line} ${verb}`).sort();

test.each([
  ["a.ts", "//", "function f() {", "}"],
  ["a.jsx", "//", "function f() {", "}"],
  ["a.py", "#", "def f():", ""],
  ["a.go", "//", "func f() {", "}"],
  ["a.rs", "//", "fn f() {", "}"],
  ["A.java", "//", "class A { void f() {", "} }"],
  ["a.c", "//", "void f() {", "}"],
  ["a.cpp", "//", "void f() {", "}"],
  ["a.sh", "#", "f() {", "}"],
])("finds each fault in %s, and none in a string", async (name, mark, open, close) => {
  const lines = [
    open,
    `  ${mark} Increment the counter`,
    "  counter+=1;",
    `  limit=5; ${mark} Changed from 3 to 5`,
    `  text="${mark} Added a new check";`,
    `  ${mark} ... rest of the code unchanged ...`,
    close,
  ];
  for (const bytes of [lines.join("\n"), `\xEF\xBB\xBF${lines.join("\r\n")}`]) {
    expect(faultsIn(await workbench([comments]).write(name, bytes))).toEqual(["2 restates", "4 narrates", "6 stands"]);
  }
});

test("passes licences, directives, doc comments and reasons", async () => {
  const bench = workbench([comments]);
  const script = [
    "// Copyright 2020 Example. Changed under the MIT licence.\n",
    "/** Returns the user. */\nreturnUser();",
    "// eslint-disable-next-line no-console\nconsole.log(line);",
    "// Changed to a map because the list was too slow.\nconst users = new Map();",
    "// Increment the counter\n// before the check, or the first retry is lost.\ncounter++;",
    "// Fixed size, in bytes\nconst size = 4;",
    "// Added in version 3\nconst flags = 4;",
    "// TODO: remove the user\nremove(user);",
    "run(/* dry run */ dryRun);",
    "// const old = compute();\nconst old = compute(1);",
  ];
  expect(await bench.write("a.ts", script.join("\n"))).toBe("Wrote.");
  expect(await bench.write("a.go", "package a\n\n// NewUser creates a user.\nfunc NewUser() {}\n")).toBe("Wrote.");
  expect(await bench.write("a.txt", "// Added a line\n")).toBe("Wrote.");
});

test("points out only what is new, once, in the user's own words if set", async () => {
  const old = "// Added a cache\nlet a = 1; // Updated to one\n";
  const bench = workbench([comments], { "a.ts": old }, { comment_checker: { custom_prompt: "Tidy: {{comments}}!" } });
  const added = `${old.replace("a = 1", "b = 1")}\n/* Removed the old loop */\n`;
  expect(await bench.write("a.ts", added)).toContain('Tidy: a.ts:4 "Removed the old loop" narrates the change!');
  await bench.write("a.ts", old);
  expect(await bench.write("a.ts", added)).toBe("Wrote.");
});
