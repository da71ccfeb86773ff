import { expect, test } from "vitest";
import { parseFrontMatter } from "./front-matter.ts";

const read = (head) => parseFrontMatter(`---\n${head}\n---\nBody\n`).frontMatter;

test.each([
  "globs: *.ts,src/**/*.{a,b},!gen/**",
  "globs: *.ts, src/**/*.{a,b}, !gen/** # generated",
  'globs: "*.ts,src/**/*.{a,b},!gen/**"',
  'globs: "*.ts", "src/**/*.{a,b}", "!gen/**"',
  "globs: `*.ts`, `src/**/*.{a,b}`, `!gen/**`",
  "globs: [*.ts, src/**/*.{a,b}, !gen/**]",
  'globs: ["*.ts", "src/**/*.{a,b}", "!gen/**"]',
  'globs: [\n  "*.ts",\n  "src/**/*.{a,b}",\n  "!gen/**",\n]',
  "globs: [\n  *.ts,\n  src/**/*.{a,b},\n  !gen/**\n]",
  "globs:\n  - *.ts\n  # sources\n  - 'src/**/*.{a,b}' # both\n  - !gen/**",
  "Globs :\n- *.ts\n- src/**/*.{a,b}\n- !gen/**\n",
  "globs:\n\t- *.ts\n\t- src/**/*.{a,b}\n\t- !gen/**",
  "globs:\n  *.ts\n  src/**/*.{a,b}\n  !gen/**",
  "globs: *.ts,\n  src/**/*.{a,b},\n  !gen/**",
  "globs: |\n  *.ts\n  src/**/*.{a,b}\n  !gen/**",
  "  globs:“*.ts”, “src/**/*.{a,b}”, “!gen/**”",
])("%j is the same three globs", (head) => {
  expect(read(head).list("globs")).toEqual(["*.ts", "src/**/*.{a,b}", "!gen/**"]);
});

test.each([
  ["description: Use when: fixing #12", "Use when: fixing #12"],
  ["description: >-\n  Two\n  lines", "Two lines"],
  ['description: "Quoted" and not', '"Quoted" and not'],
  ["description: 'It''s quoted'", "It's quoted"],
  ["description: Runs\n  on: and on", "Runs on: and on"],
  [
    "description: Helps.\n<example>\nuser: a\n</example>\n<example>\nuser: b\n</example>",
    "Helps. <example> user: a </example> <example> user: b </example>",
  ],
  ["description:", undefined],
])("%j is prose", (head, text) => expect(read(head).text("description")).toBe(text));

test("a generator's comment may stand above the front matter", () => {
  const { frontMatter, body } = parseFrontMatter("<!-- Generated,\ndo not edit -->\n---\nglobs: *.ts\n---\nBody");
  expect([frontMatter.list("globs"), body]).toEqual([["*.ts"], "Body"]);
  expect(parseFrontMatter("<!-- Note -->\n---\nProse under a rule").body).toContain("Prose");
});

test("nested values are YAML, and flags take the usual spellings", () => {
  const frontMatter = read('always_apply: "True"\nmcp:\n  db:\n    args: [a, "b"]\nother: no # why');
  expect([frontMatter.flag("alwaysApply"), frontMatter.flag("other"), frontMatter.value("mcp")]).toEqual([
    true,
    false,
    { db: { args: ["a", "b"] } },
  ]);
  expect(() => read("alwaysApply: maybe").flag("alwaysApply")).toThrow(
    'alwaysApply must be true or false, not "maybe"',
  );
});

test("line endings and blank lines above make no difference", () => {
  const { frontMatter, body, bodyLine } = parseFrontMatter("\r\n--- \r\nname: a\r\n---\r\n\r\nOne\r\n---\r\nTwo\r\n");
  expect([frontMatter.data, body, bodyLine]).toEqual([{ name: "a" }, "One\n---\nTwo", 6]);
});

test.each([
  ["---\nglobs: a\nBody", "no closing ---"],
  ["---\nglobs: a\nglobs: b\n---\n", "line 3 sets globs a second time"],
  ["---\nglobs = a\n---\n", 'line 2 of the front matter is not "key: value"'],
  ["---\nname: a\nmcp:\n  db: [\n---\n", "the value of mcp on line 3 is not valid YAML"],
  ["---\nglobs: [a, b\n---\n", "the value of globs on line 2 is not valid YAML"],
  ['---\nglobs: "a\n---\n', "the value of globs on line 2 is not valid YAML"],
  ["-\0-\0-\0", "not UTF-8"],
])("%j is refused with the cause", (text, cause) => expect(() => parseFrontMatter(text)).toThrow(cause));
