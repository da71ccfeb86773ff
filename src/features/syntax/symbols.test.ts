import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { blockEnd, sourceFiles, symbolsInFiles } from "./index.ts";

const folder = mkdtempSync(join(tmpdir(), "belay-"));
afterAll(() => rmSync(folder, { recursive: true }));

// Each has a type Box, and on lines 2 to 4 a function run that calls help.
const SAMPLES = {
  "a.js": "class Box {\n  run = () => {\n    this.help(1);\n  };\n  other;\n}",
  "a.ts": "interface Box {}\nexport const run = async <T>(x: T) => {\n  a.help<T>(x);\n}; // 😀\nlet x;",
  "a.tsx": "type Box = 1;\nfunction run() {\n  return <p>{help()}</p>;\n}\nlet x;",
  "a.py": "class Box:\n    def run(self):\n        pass\n        self.help(1)\n\n    pass\n",
  "a.go": "package a; type Box struct{}\nfunc (b Box) run() {\n\tb.help()\n}\n",
  "a.rs": "struct Box;\nfn run() {\n    a::help::<u8>();\n}\n",
  "A.java": "class Box {\r\n  void run() {\r\n    a.help();\r\n  }\r\n}",
  "a.c": "struct Box { int a; };\nchar *run(void) {\n  return help();\n}\n",
  "a.cpp": "class Box {};\nvoid Box::run() {\n  a->help();\n}\n",
  "a.cs": "class Box {\n  void run() {\n    a.help();\n  }\n}",
  "a.rb": "class Box\n  def run\n    a.help(1)\n  end\n  private\nend",
  "a.php": "<?php class Box {\n  function run() {\n    $this->help();\n  }\n}",
  "a.kt": "class Box {\n  fun run() {\n    a.help()\n  }\n}\n",
  "a.swift": "class Box {\n  func run() {\n    a.help()\n  }\n}\n",
  "a.sh": "Box() { x=1; }\nrun() {\n  help 1\n}\nx=2\n",
};

test.each(Object.entries(SAMPLES))("reads the definitions, calls and blocks of %s", async (name, text) => {
  const file = join(folder, name);
  writeFileSync(file, text);
  for (const wanted of [true, ["help"]]) {
    const { definitions, calls } = (await symbolsInFiles([file], { calls: wanted })).get(file);
    expect(definitions.slice(0, 2)).toMatchObject([
      { name: "Box" },
      { name: "run", line: 2, endLine: 4, isFunction: true },
    ]);
    expect(calls.map((call) => call.name)).toEqual(["help"]);
  }
  expect(await blockEnd(file, text, 2)).toBe(4);
});

test.each([
  ["the first of several statements", "a.py", "def f():\n    if a:\n        b\n    else:\n        c\n    d\n", 2, 5],
  ["the first statement of a file", "a.ts", "let a = [\n 1];\nlet b;\n", 1, 2],
  ["the first statement of a Go function", "a.go", "package a\nfunc f() {\n\ta()\n\tb()\n}\n", 3, 3],
  ["a decorated function", "a.py", "@a\ndef f():\n    pass\nx = 1\n", 1, 3],
  ["a decorated method", "a.ts", "class A {\n  @a()\n  m() {\n  }\n}\n", 2, 4],
  ["an item with attributes", "a.rs", "#[a]\n#[b]\nstruct A {\n}\nstruct B;\n", 1, 4],
  ["a property with its comma", "a.js", "x = {\n  a: {\n  },\n  b: 1\n}\n", 2, 3],
  ["braces in a string", "a.js", 'function f() {\n  return "}";\n}\n', 1, 3],
])("finds the end of %s", async (_, file, text, line, end) => {
  expect(await blockEnd(file, text, line)).toBe(end);
});

test.each([
  ["a.js", "if (a) {\n} else {\n}\n", 2, "no function, class or statement starts"],
  ["a.js", "function f() {\n} g();\n", 1, "shares its last line"],
  ["a.js", "function f() {\n  let = = ;\n}\n", 1, "syntax error"],
  ["a.js", "function f() {\n  if (a) {\n}\nfunction g() {\n}\n", 1, "syntax error"],
  ["a.js", "// note\nf();\n", 1, "no function"],
  ["a.js", "\nf();\n", 1, "blank"],
  ["a.txt", "f();\n", 1, "kind of file"],
])("refuses a doubtful block in %s: %j", async (file, text, line, reason) => {
  await expect(blockEnd(file, text, line)).rejects.toThrow(reason);
});

test("lists the files that hold a word outside a repository too, and reads no symbols from minified ones", async () => {
  const [plain, minified] = ["plain.mjs", "minified.mjs"].map((name) => join(folder, name));
  writeFileSync(plain, "function rare() {}\n");
  writeFileSync(minified, "function rare() {}".repeat(20_000));
  writeFileSync(join(folder, "other.mjs"), "function rarely() {}\n");
  const files = await sourceFiles(folder, { extensions: [".mjs"], words: ["rare"] });
  expect(files).toEqual([minified, plain]);
  expect([...(await symbolsInFiles(files)).values()].map(({ definitions }) => definitions.length)).toEqual([0, 1]);
});
