import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { httpServer } from "../harness/mocks/mcp/servers.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { anchorOf, replace } from "../harness/replies/anchors.ts";
import { viaGateway } from "../harness/replies/calls.ts";
import { cast, task } from "../harness/replies/children.ts";
import { Terminal } from "../harness/terminal.ts";

const done = { text: "Done." };

const GUARD = `export default (pi) =>
  pi.on("tool_call", ({ input }) => (input.command?.includes("guarded") ? { block: true, reason: "MY GUARD" } : undefined));`;

onEachHost(
  (scenario, host) => {
    scenario(
      "anchored edits write what a read showed, and the gateway reaches MCP servers and the web",
      async (world) => {
        const docs = await httpServer();
        const site = createServer((_, reply) =>
          reply.writeHead(200, { "content-type": "text/html" }).end("<h1>Hi</h1>"),
        );
        await new Promise((resolve) => site.listen(0, "127.0.0.1", resolve));
        onTestFinished(() => void site.close());
        const address = `127.0.0.1:${site.address().port}`;
        world.configure({
          disabled_mcps: ["websearch", "grep_app"],
          mcp: { servers: { context7: { url: docs.url } } },
          webfetch: { private_hosts: [address] },
        });
        world.write({ "a.txt": "\uFEFFone\r\ntwo\r\nthree\r\nfour\r\n" });
        world.model.script(
          host.read("a.txt", { offset: 2, limit: 2 }),
          ({ news }) => ({ tool: "edit", args: { path: "a.txt", edits: [replace(anchorOf(news, "three"), ["3"])] } }),
          host.write("a.txt", "blind"),
          viaGateway("context7_echo", { say: "hi" }),
          viaGateway("webfetch", { url: `http://${address}/` }),
          done,
        );
        await (await world.chat()).say("work");
        const [, page, , overwritten, echoed, fetched] = world.model.requests.map(({ news }) => news);
        expect(page).toMatch(/^2[a-z]{2} two\n3[a-z]{2} three\n\n\[.*offset=4/);
        expect(world.read("a.txt")).toBe("\uFEFFone\r\ntwo\r\n3\r\nfour\r\n");
        expect(overwritten).toContain("Read all of it");
        expect([echoed, fetched]).toEqual(["echo: hi", "# Hi"]);
      },
    );

    scenario(
      "a child gets its own model and settings, under its parent's rules and the user's extensions",
      async (world) => {
        world.configureHost({}, ["m", "odd"]);
        world.write({ "~/.pi/agent/extensions/guard.js": GUARD });
        world.configure({
          agents: { hephaestus: { permission: { bash: { "touch denied": "deny", "touch asked": "ask" } } } },
          categories: { sql: { model: "mock/odd", max_tokens: 77, temperature: 0.3 } },
        });
        const touch = (name) => host.shell(`touch ${name}`);
        const of = cast(world.model, {
          main: [task("kid", { category: "sql" }), done],
          kid: [{ calls: ["guarded", "denied", "asked", "free"].map(touch) }, done],
        });
        const { result } = await world.run(["--agent", "Hephaestus", "work"]);
        expect(await world.sh("ls")).toBe("free\n");
        expect(of("kid")[1].news).toMatch(/MY GUARD.*rule denies.*was refused/s);
        expect(result.refused).toEqual(["bash touch asked"]);
        const { model, temperature, max_tokens, max_completion_tokens } = of("kid")[0].body;
        expect([model, temperature, max_tokens ?? max_completion_tokens]).toEqual(["odd", 0.3, 77]);
      },
    );

    scenario("a goal runs to its end under `pi -p` and in the terminal", async (world) => {
      const loop = (name) => `/ulw-loop --check "test -f ${name}" make it`;
      world.model.script(done, task("kid"), host.shell("touch one"), done);
      const { code } = await world.machine.start(host.program(), ["-p", loop("one")], { cwd: world.project }).done;
      expect([code, world.exists("one")]).toEqual([0, true]);

      world.write({ "b.txt": "old\n" });
      const edit = { tool: "edit", args: { path: "b.txt", oldString: "old", newString: "new" } };
      world.model.script(done, edit, host.shell("touch two"), { text: "ALL MADE" });
      const terminal = await Terminal.open(world.machine, world.project, [host.program(), loop("two")]);
      onTestFinished(terminal.close);
      await terminal.shows(/ALL MADE/, /Belay/);
      expect(world.read("b.txt")).toBe("new\n");
    });

    scenario(
      "installs as one file, in Senpi's folder too, and leaves the user's files alone",
      async (world) => {
        const settings = world.read("~/.pi/agent/settings.json");
        const belay = (command, name) => world.belay([command, "--host", name, "--yes"]);
        for (const name of ["pi", "senpi"]) {
          const file = `~/.${name}/agent/extensions/belay.ts`;
          expect([(await belay("install", name)).code, world.exists(file)]).toEqual([0, true]);
          expect([(await belay("uninstall", name)).code, world.exists(file)]).toEqual([0, false]);
        }
        world.write({ "~/.pi/agent/extensions/belay.ts": "export default () => {};" });
        expect((await belay("install", "pi")).stderr).toContain("is not Belay's");
        expect((await belay("uninstall", "pi")).stdout).toContain("not in pi");
        expect(world.read("~/.pi/agent/settings.json")).toBe(settings);
        expect((await world.run(["hi"])).result.success).toBe(true);
      },
      { alone: true, installed: false },
    );
  },
  ["pi"],
);
