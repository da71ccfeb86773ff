import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../src/core/system/paths.ts";
import { tempProject } from "./harness/in-process/index.ts";

// A stand-in for OpenCode's desktop app, which loads the built plugin in Node and not in Bun.
const HOST = `
  const { default: plugin } = await import(process.argv[1]);
  const directory = process.cwd();
  const client = { _client: { request: async () => ({ data: [] }) } };
  const { tool, dispose } = await plugin.server({ client, directory, worktree: directory });
  const context = { sessionID: "main", callID: "call", abort: new AbortController().signal, ask: async () => {} };
  await tool.edit.execute({ filePath: "a.js", oldString: "1", newString: "2" }, context);
  const search = { tool: "ast_grep_search", args: { pattern: "f($A)", lang: "javascript" } };
  console.log(typeof Bun, (await tool.belay.execute(search, context)).output);
  await dispose();
`;

test("under plain Node, the built plugin loads, edits a file and runs a program", async () => {
  const { machine, directory, read } = tempProject({ "a.js": "f(1);\n" });
  const args = ["--input-type=module", "-e", HOST, join(packageRoot(), "dist/opencode.js")];
  const ended = await machine.start(process.execPath, args, { cwd: directory }).done;
  expect(ended).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/^undefined .*f\(2\)/s) });
  expect(read("a.js")).toBe("f(2);\n");
});
