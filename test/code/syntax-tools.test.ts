import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { packageRoot } from "../../src/core/system/paths.ts";
import { Desk } from "./desk.ts";
import { CPP, GO, PYTHON, TYPESCRIPT } from "./languages.ts";
import { mcpClient } from "./mcp-client.ts";

describe("structural search", () => {
  test("finds calls in each language, and none in strings, ignored files or files that may not be read", async () => {
    const desk = await Desk.open({
      "a.ts": 'log(1);\n"log(2)";\n',
      "a.tsx": "<p>{log(\n  3)}</p>;\n",
      "a.go": "package a\nfunc f() {\n\tfmt.Println(1)\n}\n",
      "a.c": "void f() {\n  int x = log(1);\n}\n",
      "a.h": "inline void g() {\n  trace(1);\n}\n",
      "A.java": "class A { void f() {\n  a.log(1);\n} }\n",
      "a.rs": "fn f() {\n  a.unwrap();\n}\n",
      ".gitignore": "built.ts\n",
      "built.ts": "log(4);\n",
      "node_modules/b/c.ts": "log(4);\n",
      "sub/deep/d.ts": "warn(6);\n",
      "secret.ts": "log(5);\n",
    });
    desk.refuses = ({ path }) => path.endsWith("secret.ts");
    const search = (lang, pattern, more = {}) => desk.call("ast_grep_search", { lang, pattern, ...more });
    expect((await search("ts", "log($A)")).replace(/^(\d)[a-z]{2} /gm, "$1 ")).toBe(
      "2 places.\na.ts\n1 log(1);\na.tsx\n1 <p>{log(\n2   3)}</p>;",
    );
    expect(await search("TypeScript", "log($A)", { globs: ["!*.tsx"], context: 3 })).toMatch(
      /^1 place.\na.ts\n.*\n2\w+ "log\(2\)";$/,
    );
    for (const glob of ["*.ts", "**"]) expect(await search("ts", "log(4)", { globs: [glob] })).toBe("No matches.");
    for (const glob of ["*.ts", "sub/**", "./sub/*/*.{ts,tsx}"])
      expect(await search("ts", "warn($A)", { globs: [glob] }), glob).toMatch(/^1 place/);
    expect(await search("ts", "warn($A)", { globs: ["deep/*"] })).toBe("No matches.");
    expect(await search("ts", "log(4)", { paths: ["node_modules/b"] })).toMatch(/^1 place/);
    for (const [lang, pattern] of [
      ["go", "fmt.Println($A)"],
      ["c", "log($A)"],
      ["c", "trace($A)"],
      ["cpp", "trace($A)"],
      ["java", "$X.log($A)"],
      ["rust", "$A.unwrap()"],
    ])
      expect(await search(lang, pattern), lang).toMatch(/^1 place/);
    expect(await search("ts", "log(")).toMatch(/^Error: .*ERROR node/);
    expect(await search("cobol", "x")).toMatch(/Wrong arguments/);
    expect(await search("ts", "x", { paths: [".."] })).toMatch(/outside the project/);
  });

  test("rewrites only what it has previewed, in all files or none, and keeps every other byte", async () => {
    const files = { "a.py": "\uFEFFs = '😀'; print(print(s))\r\nif s:\r\n    print(2)\r\n", "b.py": "print(3)" };
    const desk = await Desk.open(files);
    const replace = (more = {}) =>
      desk.call("ast_grep_replace", {
        lang: "python",
        pattern: "print($A)",
        rewrite: "log(\n  $A)",
        dryRun: false,
        ...more,
      });
    expect(await replace({ rewrite: "log($B)" })).toMatch(/uses \$B/);
    for (const unnamed of ["$$$", "$_"])
      expect(await replace({ pattern: `print(${unnamed})`, rewrite: `log(${unnamed})` })).toMatch(/does not capture/);
    expect(await replace()).toMatch(/^Preview of 3 places in 2 files.*becomes: log\( 2\).*leaves 1 place inside/s);
    desk.write({ "b.py": "print(4)" });
    expect(await replace()).toMatch(/^Preview.*Not written yet, as you had not seen/);
    desk.refuses = ({ kind, path }) => kind === "edit" && path.endsWith("b.py");
    expect(await replace()).toBe("Error: The host refused.");
    expect(desk.read("a.py")).toBe(files["a.py"]);
    desk.refuses = () => false;
    await replace({ dryRun: true });
    expect((await replace()).replace(/^(\d)[a-z]{2} /gm, "$1 ")).toMatch(
      /^Rewrote 3 places.*\na.py\n1 s = .*log\(\n2 {3}print\(s\)\)\n4 {5}log\(\n5 {7}2\)\nb.py\n1 log\(\n2 {3}4\)\nSecond round: Preview of 1 place/,
    );
    expect(desk.read("a.py")).toBe("\uFEFFs = '😀'; log(\r\n  print(s))\r\nif s:\r\n    log(\r\n      2)\r\n");
    expect(desk.read("b.py")).toBe("log(\n  4)");
    expect(await replace()).toMatch(/^Rewrote 1 place/);
  });
});

describe("the call graph without a server", () => {
  test.each(Object.entries({ TYPESCRIPT, PYTHON, GO, CPP }))(
    "follows calls in %s, as the files now are",
    async (_, { files, main }) => {
      const desk = await Desk.open(files, { config: { lsp: { clangd: { disabled: true } } } });
      expect(await desk.call("codegraph_callers", { symbol: "add" })).toMatch(
        /^1 call of add.\nmain.*\n.*😀.*\n {2}\^ in twice\nAnswered by syntax/,
      );
      expect(await desk.call("codegraph_callees", { symbol: "twice" })).toMatch(
        /^twice calls 1 definition.*\nlib.*\n.*add\(/,
      );
      expect(await desk.call("codegraph_impact", { symbol: "add" })).toMatch(
        /reaches 2 definitions in 1 file.*twice:\d\n2 steps away:.* start:\d\n/s,
      );
      desk.write({ [main]: files[main].replace("twice(1)", "add(1, 1)") });
      expect(await desk.call("codegraph_callers", { symbol: "add" })).toMatch(/^2 calls/);
    },
  );

  test("asks which of two namesakes is meant, ends on recursion, and follows a type's uses", async () => {
    const desk = await Desk.open({
      "a.ts":
        "class A {\n  run() { this.run(); }\n}\nclass B {\n  run() {}\n}\ntype Id = string;\nfunction find(id: Id) {}\nfunction top() { find('x'); }\n",
      "secret.ts": "function hidden() { find('password'); }\n",
    });
    desk.refuses = ({ path }) => path.endsWith("secret.ts");
    expect(await desk.call("codegraph_callers", { symbol: "run" })).toMatch(/defined more than once.*\na.ts\n2.*\n5/);
    expect(await desk.call("codegraph_impact", { symbol: "A.run" })).toMatch(/reaches 0 definitions/);
    expect(await desk.call("codegraph_impact", { filePath: "a.ts", line: 7 })).toMatch(
      /find:8\n2 steps away:\n {2}a.ts top:9\n {2}secret.ts\n/,
    );
    expect(await desk.call("codegraph_callers", { symbol: "find" })).toMatch(/secret.ts\nline 1\nAnswered/);
    expect(await desk.call("codegraph_callers", { symbol: "absent" })).toMatch(/no definition of absent/);
  });

  test("takes a prototype, a constructor or an impl block for no second definition", async () => {
    const desk = await Desk.open(
      {
        "a.h": "int twice(int n);\n",
        "a.c": "int twice(int n) { return n; }\nint main() { return twice(1); }\n",
        "b.h":
          "namespace n {\nclass Till {\npublic:\n  int sum() { return 1; }\n  int ring() { return sum(); }\n};\n}\n",
        "a.rs": "struct Cart {}\nimpl Cart {}\nfn fill(cart: Cart) {}\n",
        "Box.java": "class Box {\n  Box() {}\n}\nclass Shop {\n  void pack() { new Box(); }\n}\n",
        "a.rb": "def empty?\nend\ndef check\n  self.empty?\nend\n",
      },
      { config: { lsp: { clangd: { disabled: true } } } },
    );
    for (const [symbol, caller] of Object.entries({ twice: "main", Cart: "fill", Box: "pack", "empty?": "check" }))
      expect(await desk.call("codegraph_callers", { symbol })).toContain(`^ in ${caller}`);
    expect(await desk.call("codegraph_outline", { filePath: "b.h" })).toContain("2-6 class Till\n  4 int sum()");
    expect(await desk.call("codegraph_callers", { symbol: "twice", filePath: "." })).toMatch(/is not a file/);
  });

  test("outlines real code within each budget, and gives more detail for more", async () => {
    const names = ["api", "checks", "core", "errors", "parse", "schemas", "util"];
    const source = (name) => readFileSync(join(packageRoot(), `node_modules/zod/src/v4/core/${name}.ts`));
    const desk = await Desk.open({
      ...Object.fromEntries(names.map((name) => [`zod/${name}.ts`, source(name)])),
      "a.py": "class A:\n    def m(self,\n          x):\n        def local(): pass\n",
    });
    expect(await desk.call("codegraph_outline", { filePath: "a.py" })).toBe(
      "a.py\n1-4 class A\n  2-4 def m(self, x)\nAnswered by syntax: all signatures.",
    );
    let last = 0;
    for (const maxTokens of [100, 500, 2000, 20_000]) {
      const tokens = countTokens(await desk.call("codegraph_outline", { filePath: "zod", maxTokens }));
      expect(tokens).toBeLessThanOrEqual(maxTokens);
      expect(tokens).toBeGreaterThan(last);
      last = tokens;
    }
  });
});

test("belay mcp serve offers the tools to an MCP client, and writes nothing with --read-only", async () => {
  const desk = await Desk.open(TYPESCRIPT.files, { programs: ["tsc"] });
  const [client, reader] = await Promise.all([mcpClient(desk), mcpClient(desk, "--read-only")]);
  const names = await client.names();
  expect(["lsp", "ast", "codegraph"].map((group) => names.filter((name) => name.startsWith(group)).length)).toEqual([
    8, 2, 4,
  ]);
  expect(names).toHaveLength(14);
  expect(await reader.call("lsp_rename", { symbol: "add", newName: "plus" })).toMatch(/read-only/);
  expect(await client.call("codegraph_outline", { filePath: ".." })).toMatch(/outside the project/);
  const rewrite = { lang: "ts", pattern: "twice(1)", rewrite: "twice('1')", dryRun: false };
  await client.call("ast_grep_replace", rewrite);
  expect(await client.call("ast_grep_replace", rewrite)).toMatch(/^Rewrote 1 place.*introduced 1 error.*twice\('1'\)/s);
});
