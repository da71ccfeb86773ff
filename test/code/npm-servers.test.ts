import { PYTHON, TYPESCRIPT, testServer } from "./languages.ts";

testServer("tsc", TYPESCRIPT, { programs: ["tsc"] });
testServer("typescript", TYPESCRIPT, { programs: ["typescript-language-server"] });
testServer("pyright", PYTHON, { programs: ["pyright-langserver"] });
