import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { Belay } from "../../src/core/belay.ts";
import { runTool } from "../../src/core/tools/run.ts";

/** Belay with these features in a temporary project, and a stand-in for a host's file tools. Bytes are Latin-1 text. */
export function workbench(features, files = {}, settings = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "belay-")));
  const project = join(home, "project");
  for (const name of ["HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, home);
  const started = [];
  onTestFinished(async () => {
    for (const belay of started) await belay.dispose();
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  let calls = 0;

  const bench = {
    home,
    path: (name) => join(project, name),
    get: (name) => readFileSync(bench.path(name), "latin1"),
    put(name, bytes) {
      mkdirSync(dirname(bench.path(name)), { recursive: true });
      writeFileSync(bench.path(name), bytes, "latin1");
    },
    permit: async (_request) => {},
    belay: undefined,
    start() {
      bench.belay = new Belay(project, features, { can: { fileArgument: "path", fileTools: true, act: true } });
      started.push(bench.belay);
    },
    context: (id = "main") => ({
      session: bench.belay.session(id),
      callId: `call-${calls++}`,
      signal: new AbortController().signal,
      permit: (request) => bench.permit(request),
    }),
    async call(kind, name, args, run, id) {
      const context = bench.context(id);
      const call = { id: context.callId, name: kind, kind, args, paths: [bench.path(name)] };
      await bench.belay.onBeforeTool(context.session, call);
      return bench.belay.onAfterTool(context.session, call, await run(context));
    },
    read(name, { offset = 1, limit = Infinity, session = "main" } = {}) {
      const lines = new TextDecoder().decode(readFileSync(bench.path(name))).match(/[^\n]*\n|[^\n]+/g) ?? [];
      const rows = lines.map((line, index) => `${index + 1}: ${line.replace(/\r?\n/, "")}`);
      return bench.call("read", name, {}, () => rows.slice(offset - 1, offset - 1 + limit).join("\n"), session);
    },
    write: (name, content) => bench.call("write", name, { content }, () => bench.put(name, content) ?? "Wrote."),
    edit(name, change, session?) {
      const args = { path: name, ...(Array.isArray(change) ? { edits: change } : change) };
      const tool = bench.belay.tools.find((tool) => tool.name === "edit");
      return bench.call("edit", name, args, async (context) => (await runTool(tool, args, context)).output, session);
    },
  };
  for (const [name, bytes] of Object.entries({ ".belay/belay.jsonc": JSON.stringify(settings), ...files })) {
    bench.put(name, bytes);
  }
  bench.start();
  return bench;
}
