import { expect } from "vitest";
import { PROGRAMS } from "../code/desk.ts";
import { TYPESCRIPT } from "../code/languages.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { anchorOf } from "../harness/replies/anchors.ts";
import { viaGateway } from "../harness/replies/calls.ts";
import { cast, task } from "../harness/replies/children.ts";

const done = { text: "Done." };
const LIB = "export function add(a: number, b: number) {";

function withTypeScript(world, settings = {}) {
  const language_servers = { edit_wait_seconds: 25, ...settings };
  world.configure({ lsp: { tsc: { command: [PROGRAMS.tsc(), "--lsp", "--stdio"] } }, language_servers });
  return world.commit(TYPESCRIPT.files);
}

onEachHost((scenario, host) => {
  scenario(
    "four sessions share one server, each hears of its own error, and nothing outlives a killed host",
    async (world) => {
      await withTypeScript(world, { idle_seconds: 4 });
      const counts = [];
      world.model.script(({ body, text }) => {
        counts.push(world.machine.running("/lib/tsc --lsp").length);
        const name = /make (\w+\.ts)/.exec(text)[1];
        return body.messages.at(-1).role === "tool" ? done : host.write(name, `${TYPESCRIPT.wrong(name[0])}\n`);
      });
      const names = ["a.ts", "b.ts", "c.ts", "d.ts"];
      await Promise.all(names.map(async (name) => (await world.chat()).say(`make ${name}`)));
      const heard = world.model.requests.flatMap(
        ({ news }) => /introduced 1 error:\n(.*)\n1[a-z]{2} export/.exec(news)?.[1] ?? [],
      );
      expect(heard.sort()).toEqual(names);
      expect(Math.max(...counts)).toBe(1);

      await world.desk.killServer();
      await expect.poll(() => world.machine.running()).toEqual([]);
    },
  );

  scenario(
    "replaces a block, mends its error by the anchor given, and renames within the host's rules",
    async (world) => {
      await withTypeScript(world);
      world.write({
        "locked.ts": 'import { start } from "./main";\nstart();\n',
        "secret.ts": 'import { add } from "./lib";\nadd(1, 4711);\n',
      });
      world.configureHost({
        permission: { edit: { "*": "allow", "*locked.ts": "deny" }, read: { "*": "allow", "*secret.ts": "deny" } },
      });
      const edit = (op, pos, lines) => ({
        tool: "edit",
        args: { [host.fileArgument]: "lib.ts", edits: [{ op, pos, lines }] },
      });
      world.model.script(
        host.read("lib.ts"),
        ({ news }) => edit("replace_block", anchorOf(news, LIB), [LIB, "  return a + c;", "}"]),
        ({ news }) => edit("replace", anchorOf(news, "  return a + c;"), ["  return b + a;"]),
        viaGateway("codegraph_callers", { symbol: "add" }),
        viaGateway("lsp_rename", { symbol: "twice", newName: "double" }),
        viaGateway("lsp_rename", { symbol: "start", newName: "begin" }),
        done,
      );
      await (await world.chat()).say("work");
      const news = world.model.requests.map((request) => request.news);
      expect(news[2]).toMatch(
        /introduced 1 error:\nlib.ts\n3[a-z]{2} {3}return a \+ c;\n {2}\^ error: Cannot find name 'c'/,
      );
      expect(news[3]).not.toMatch(/error/);
      expect(news[4]).toMatch(/in twice.*Answered by the tsc language server/s);
      expect(news[4]).toMatch(/secret.ts\nline 2\n/);
      expect(world.read("lib.ts")).toBe(TYPESCRIPT.files["lib.ts"].replace("a + b", "b + a"));
      expect(world.read("main.ts")).toBe(TYPESCRIPT.files["main.ts"].replaceAll("twice", "double"));
      expect(world.read("locked.ts")).toContain("start()");
    },
  );

  scenario("a child in a worktree hears of its errors, and renames and rewrites there", async (world) => {
    await withTypeScript(world);
    world.configureHost({ permission: { external_directory: "deny" } });
    const rewrite = viaGateway("ast_grep_replace", {
      lang: "ts",
      pattern: "twice(1)",
      rewrite: "twice(2)",
      dryRun: false,
    });
    let meanwhile: string | undefined;
    const of = cast(world.model, {
      main: [task("child", { worktree: true }), done],
      child: [
        host.write("a.ts", `${TYPESCRIPT.wrong("a")}\n`),
        viaGateway("lsp_rename", { filePath: "lib.ts", symbol: "add", newName: "plus" }),
        viaGateway("codegraph_callers", { symbol: "plus" }),
        rewrite,
        rewrite,
        () => {
          meanwhile = world.read("main.ts");
          return done;
        },
      ],
    });
    await (await world.chat()).say("work");
    const news = of("child").map((request) => request.news);
    expect(news[1]).toMatch(/introduced 1 error:\na.ts\n/);
    expect(news[3]).toMatch(/1 call of plus.\nmain.ts\n.*Answered by the tsc language server/s);
    expect(news[5]).toMatch(/Rewrote 1 place in 1 file.\nmain.ts\n6[a-z]{2} +return twice\(2\)/);
    expect(meanwhile).toBe(TYPESCRIPT.files["main.ts"]);
    expect(world.read("main.ts")).toBe(meanwhile.replaceAll("add", "plus").replace("twice(1)", "twice(2)"));
  });
});

onEachHost(
  (scenario, host) => {
    scenario("does not repeat an error that the host's own server reports", async (world) => {
      await withTypeScript(world);
      world.configureHost({ lsp: { own: { command: [PROGRAMS.tsc(), "--lsp", "--stdio"], extensions: [".ts"] } } });
      world.model.script(host.write("a.ts", `${TYPESCRIPT.wrong("a")}\n`), done);
      await (await world.chat()).say("work");
      const { news } = world.model.requests[1];
      expect(news).toContain("<diagnostics");
      expect(news.match(/not assignable/g)).toHaveLength(1);
      expect(world.machine.running("lsp-daemon")).toHaveLength(1);
    });
  },
  ["opencode-1"],
);
