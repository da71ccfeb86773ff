import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commentKinds, findInFiles, findInText, LANGUAGES, languageOf } from "./index.ts";

const comments = (language, text) => findInText(text, { language, kinds: commentKinds(language) });

test.each([
  ["a.ts", 'const s = "// no";\n// yes\n'],
  ["a.PY", 's = "# no"\n# yes\n'],
  ["a.go", 'package a; var s = "// no"\n// yes\n'],
  ["a.rs", 'const S: &str = "// no";\n/// yes\n'],
  ["A.java", 'class A { String s = "// no"; }\r\n/* yes */\r\n'],
  ["a.cpp", '\uFEFFauto s = "😀 // no";\n// yes\n'],
  ["a.sh", 'echo "# no"\n# yes\n'],
])("finds the comment of %s, and none in a string", async (file, text) => {
  expect(await comments(languageOf(file), text)).toMatchObject([
    { text: expect.stringContaining("yes"), line: 2, endLine: 2 },
  ]);
});

test("knows the comment kinds of every grammar", async () => {
  for (const language of LANGUAGES) expect(await comments(language, ""), language).toEqual([]);
});

test("searches files by pattern, whatever the repository's own ast-grep config says", async ({ onTestFinished }) => {
  const cwd = mkdtempSync(join(tmpdir(), "belay-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "sgconfig.yml"), ": broken");
  writeFileSync(join(cwd, "-a.py"), "x = 1\nprint(x)  # ast-grep-ignore\n");
  const found = [];
  const query = { language: "python", pattern: "print($A)", rewrite: "log($A)" };
  for await (const node of findInFiles({ cwd, paths: ["-a.py"] }, query)) found.push(node);
  expect(found).toMatchObject([
    { file: join(cwd, "-a.py"), line: 2, captures: { A: { text: "x" } }, replacement: { text: "log(x)" } },
  ]);
});

test("says why a pattern is bad", async () => {
  await expect(findInText("a", { language: "typescript", pattern: "a; b" })).rejects.toThrow("Multiple AST nodes");
  await expect(findInText("a", { language: "typescript", pattern: "foo(" })).rejects.toThrow("ERROR node");
});
