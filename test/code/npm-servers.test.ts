import { expect, test } from "vitest";
import { Desk } from "./desk.ts";
import { PYTHON, TYPESCRIPT, testServer } from "./languages.ts";

testServer("tsc", TYPESCRIPT, { programs: ["tsc"] });
testServer("typescript", TYPESCRIPT, { programs: ["typescript-language-server"] });
testServer("pyright", PYTHON, { programs: ["pyright-langserver"] });

test("an edit hears of the files that needed an export which it took away", async () => {
  const files = {
    ...TYPESCRIPT.files,
    "index.ts": 'export {\n  add as plus,\n} from "./lib";\n',
    "user.ts": 'import { plus } from "./index";\nplus(1, 2);\n',
  };
  const desk = await Desk.open(files, { programs: ["tsc"] });
  expect(await desk.heard(desk.replace("index.ts", "add as plus", "add"))).toMatch(/introduced 1 error:\nuser.ts/);
});

test("a rename shows the export that keeps the old name", async () => {
  const files = { ...TYPESCRIPT.files, "index.ts": 'import { add } from "./lib";\nexport { add };\n' };
  const desk = await Desk.open(files, { programs: ["typescript-language-server"] });
  expect(await desk.call("lsp_rename", { filePath: "lib.ts", symbol: "add", newName: "plus" })).toMatch(
    /still go by the old name:\nindex.ts\n2[a-z]{2} export { plus as add };/,
  );
});
