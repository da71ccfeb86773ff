import { expect, test } from "vitest";
import { Desk } from "./desk.ts";

/**
 * In each project, `twice` in the main file calls `add` from the library, after an emoji and in a CRLF file, and
 * `start` calls `twice`. `wrong` is a line with an error, which can stand where the library has MARK.
 */
export const TYPESCRIPT = {
  files: {
    "tsconfig.json": '{"compilerOptions":{"strict":true,"lib":["es2020"],"types":[]}}',
    "lib.ts": "// MARK\nexport function add(a: number, b: number) {\n  return a + b;\n}\n",
    "main.ts":
      '\uFEFFimport { add } from "./lib";\r\nexport function twice(n: number) {\r\n  return "😀😀".length + add(n, n);\r\n}\r\nexport function start() {\r\n  return twice(1);\r\n}\r\n',
  },
  lib: "lib.ts",
  main: "main.ts",
  wrong: (name) => `export const ${name}: number = "text";`,
  narrower: ["b: number)", "b: number, c: number)"],
};

export const PYTHON = {
  files: {
    "lib.py": "# MARK\ndef add(a: int, b: int):\n    return a + b\n",
    "main.py":
      '\uFEFFfrom lib import add\r\ndef twice(n: int):\r\n    return len("😀😀") + add(n, n)\r\ndef start():\r\n    return twice(1)\r\n',
  },
  lib: "lib.py",
  main: "main.py",
  wrong: (name) => `${name}: int = "text"`,
  narrower: ["b: int)", "b: int, c: int)"],
};

export const GO = {
  files: {
    "go.mod": "module sample\n\ngo 1.21\n",
    "lib.go": "package sample\n\n// MARK\n\nfunc add(a int, b int) int {\n\treturn a + b\n}\n",
    "main.go":
      'package sample\r\n\r\nfunc twice(n int) int {\r\n\treturn len("😀😀") + add(n, n)\r\n}\r\n\r\nfunc start() int {\r\n\treturn twice(1)\r\n}\r\n',
  },
  lib: "lib.go",
  main: "main.go",
  wrong: (name) => `var ${name} int = "text"`,
  narrower: ["b int)", "b int, c int)"],
};

export const CPP = {
  files: {
    "compile_flags.txt": "-xc++\n",
    "lib.hpp": "// MARK\ninline int add(int a, int b) {\n  return a + b;\n}\n",
    "main.cpp":
      '#include "lib.hpp"\r\nint twice(int n) {\r\n  return sizeof("😀😀") + add(n, n);\r\n}\r\nint start() {\r\n  return twice(1);\r\n}\r\n',
  },
  lib: "lib.hpp",
  main: "main.cpp",
  wrong: (name) => `const int ${name} = "text";`,
  narrower: ["int b)", "int b, int c)"],
};

/** Takes a real server through a working day. */
export function testServer(id, { files, lib, main, wrong, narrower }, options) {
  test(`${id} reports new errors, answers questions and renames`, async () => {
    const desk = await Desk.open(files, options);
    const mark = /.*MARK/.exec(files[lib])[0];
    expect(await desk.hostTool("read", [lib])).toBe("");

    const first = await desk.replace(lib, mark, `${mark}\n${wrong("old")}`);
    expect(first).toMatch(/^This change introduced 1 error:\nlib\.\w+\n\d[a-z]{2} .*old.*\n {2}\^ error: .+$/);
    expect(await desk.replace(lib, mark, `${mark}\n\n`)).toBe("");
    const second = await desk.replace(lib, mark, `${mark}\n${wrong("young")}`);
    expect(second).toMatch(/introduced 1 error:\n.*\n.*young/);
    expect(await desk.call("lsp_diagnostics", { filePath: lib, severity: "error" })).toMatch(
      /^2 problems in 1 checked file/,
    );
    expect(await desk.patch({ [lib]: files[lib] })).toBe("");

    expect(await desk.heard(desk.replace(lib, ...narrower))).toMatch(/introduced 1 error:\nmain\.\w+\nline [34]\n/);
    // Past Belay, as a shell command would.
    desk.write({ [lib]: files[lib] });
    expect(await desk.call("lsp_diagnostics", { filePath: ".", severity: "error" })).toBe(
      "No problems in 2 checked files.",
    );

    const uses = await desk.call("lsp_find_references", { symbol: "add", includeDeclaration: false });
    const [, anchor, line] = /^(\d[a-z]{2}) (.*😀.*)$/m.exec(uses) ?? expect.fail(uses);
    const defined = /^lib\.\w+\n\d[a-z]{2} .*add\(/;
    expect(await desk.call("lsp_goto_definition", { filePath: main, anchor, symbol: "add" })).toMatch(defined);
    const column = { filePath: main, line: Number.parseInt(anchor, 10), character: line.indexOf("add") };
    expect(await desk.call("lsp_goto_definition", column)).toMatch(defined);
    expect(await desk.call("lsp_symbols", { filePath: main })).toMatch(/twice\(.*\n.*start\(/);
    expect(await desk.call("lsp_symbols", { filePath: lib, scope: "workspace", query: "twice" })).toMatch(
      /^main\.\w+\n.*twice/,
    );

    const byServer = `Answered by the ${id} language server.`;
    expect(await desk.call("codegraph_callers", { symbol: "add" })).toBe(
      `1 call of add.\n${main}\n${anchor} ${line}\n  ^ in twice\n${byServer}`,
    );
    expect(await desk.call("codegraph_impact", { symbol: "add" })).toMatch(
      /1 step away:\n.* twice:\d\n2 steps away:\n.* start:\d\nAnswered by the/,
    );
    expect(await desk.call("codegraph_callees", { symbol: "twice" })).toMatch(
      /calls 1 definition in the project.\nlib\.\w+\n.*add\(/,
    );

    expect(await desk.call("lsp_prepare_rename", column)).toMatch(/^add can be renamed/);
    expect(await desk.call("lsp_rename", { symbol: "add", newName: "plus" })).toMatch(
      /^Renamed add to plus in \d places: [^\n]*$/,
    );
    for (const file of [lib, main]) expect(desk.read(file)).toBe(files[file].replaceAll("add", "plus"));

    expect(await desk.call("lsp_status")).toContain(`${id} in .: running as process`);
    const untracked = await desk.machine.start("git", ["ls-files", "-o"], { cwd: desk.project }).done;
    expect([untracked.stdout, desk.notices]).toEqual(["", []]);
  });
}
