import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { packageRoot } from "../src/core/system/paths.ts";
import { Desk } from "../test/code/desk.ts";
import { PYTHON, TYPESCRIPT } from "../test/code/languages.ts";
import { report, timed } from "./report.ts";

const EDITS = 6;

/** The source of the zod package, as it is published. */
function zod() {
  const folder = join(packageRoot(), "node_modules/zod/src");
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [], skipLibCheck: true };
  return {
    ...Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")])),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  };
}

const SMALL = { name: "small", files: () => TYPESCRIPT.files, file: "lib.ts", symbol: "add", wrong: TYPESCRIPT.wrong };
const LARGE = { name: "zod", files: zod, file: "v4/core/util.ts", symbol: "normalizeParams", wrong: TYPESCRIPT.wrong };
const SMALL_PYTHON = { ...SMALL, files: () => PYTHON.files, file: "lib.py", wrong: PYTHON.wrong };

const timedAnswer = (work, expected) => timed(async () => expect(await work()).toMatch(expected));

const megabytes = (processes) =>
  processes.reduce(
    (sum, { pid }) => sum + /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024,
    0,
  );

async function timeGraph(desk, label, { file, symbol }, source) {
  for (const question of ["callers", "callees", "impact"]) {
    const ask = () => timedAnswer(() => desk.call(`codegraph_${question}`, { filePath: file, symbol }), source);
    report(`${label}: ${question}, first`, await ask());
    report(`${label}: ${question}, again`, await ask());
  }
}

test.each([
  ["tsc", SMALL],
  ["typescript-language-server", SMALL],
  ["pyright-langserver", SMALL_PYTHON],
  ["tsc", LARGE],
  ["typescript-language-server", LARGE],
])("edits and the call graph with %s, case %#", async (program, project) => {
  const files = project.files();
  const desk = await Desk.open(files, { programs: [program] });
  const label = `${program}, ${project.name} (${Object.values(files).join("").split("\n").length} lines)`;
  const append = (line) => desk.patch({ [project.file]: `${files[project.file]}${line}\n` });
  const breakIt = (n) => timedAnswer(() => append(project.wrong(`bad${n}`)), /introduced 1 error/);
  report(`${label}: cold edit, with the start of daemon and server`, await breakIt("First"));
  const [breaking, mending] = [[], []];
  for (let n = 0; n < EDITS; n++) {
    mending.push(await timedAnswer(() => append("\n".repeat(n)), /^$/));
    breaking.push(await breakIt(n));
  }
  report(`${label}: warm edit that adds an error`, breaking, { target: 1000 });
  report(`${label}: warm clean edit`, mending, { target: 1000 });
  const daemon = megabytes(desk.processes("lsp-daemon"));
  report(`${label}: memory of the daemon`, daemon, { unit: "MB" });
  report(`${label}: memory of the server`, megabytes(desk.processes()) - daemon, { unit: "MB" });
  await timeGraph(desk, label, project, /Answered by the/);
});

test.each([SMALL, LARGE])("the syntax tools on $name", async (project) => {
  const desk = await Desk.open(project.files());
  const label = `syntax, ${project.name}`;
  await timeGraph(desk, label, project, /Answered by syntax/);
  report(`${label}: outline`, await timedAnswer(() => desk.call("codegraph_outline"), /Answered by syntax/));
  const search = { lang: "ts", pattern: "$A.length" };
  report(`${label}: search`, await timedAnswer(() => desk.call("ast_grep_search", search), /place/));
  const index = desk.belay.kit.tools.at(-1).description.split("\n").slice(1).join("\n");
  report("the index lines of these tools", countTokens(index), { unit: "tokens", target: 150 });
});
