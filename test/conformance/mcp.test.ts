import { expect } from "vitest";
import { httpServer, silentServer, stdioServer } from "../harness/mocks/mcp/servers.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { viaGateway } from "../harness/replies/calls.ts";
import { soon } from "../harness/time.ts";

onEachHost((scenario) => {
  scenario(
    "built-in servers connect at first use, a silent one times out by name, and the host's rules apply",
    async (world) => {
      const [docs, silent] = await Promise.all([httpServer(), silentServer()]);
      const servers = { context7: { url: docs.url }, grep_app: { url: silent.url } };
      world.configure({ disabled_mcps: ["websearch"], mcp: { servers, connect_timeout_seconds: 3 } });
      world.configureHost({ permission: { context7_pid: "deny" } });
      let contactsBeforeUse: number;
      world.model.script(
        () => {
          contactsBeforeUse = docs.requests.length + silent.requests.length;
          return viaGateway("context7_echo", { say: "hi" });
        },
        viaGateway("skill_mcp", { mcp_name: "context7", tool_name: "pid" }),
        viaGateway("skill_mcp", { mcp_name: "grep_app" }),
        { text: "Done." },
      );
      expect((await (await world.chat()).say("look it up")).status).toBe("done");
      const [first, echoed, denied, timedOut] = world.model.requests;
      expect(contactsBeforeUse).toBe(0);
      expect(JSON.stringify(first.body.tools)).toMatch(/skill_mcp: [^\\]*: context7[^\\]*grep_app/);
      expect(echoed.news).toBe("echo: hi");
      expect(denied.news).toMatch(/rule|denied/i);
      expect(timedOut.news).toMatch(/grep_app\\?" failed: connecting timed out/);
    },
  );

  scenario(
    "a skill's stdio server works in two sessions after a failed start, and dies with the host",
    async (world) => {
      const script = `test -f ready && exec "$@"; touch ready; echo not yet >&2; exit 1`;
      const server = {
        command: "/bin/sh",
        args: ["-c", script, "sh", stdioServer.command, ...stdioServer.args],
        env: { MARK: world.project },
      };
      world.write({
        "~/.claude/skills/sample/SKILL.md": "---\ndescription: Sample\n---\nUse it.",
        "~/.claude/skills/sample/mcp.json": { mcpServers: { local: server } },
      });
      const load = { tool: "skill", args: { name: "sample", id: "sample" } };
      const echo = (say) => viaGateway("skill_mcp", { mcp_name: "local", tool_name: "echo", arguments: { say } });
      world.model.script(load, echo("zero"), echo("one"), { text: "Done." }, load, echo("two"), { text: "Done." });
      await (await world.chat()).say("first");
      await (await world.chat()).say("second");
      const news = world.model.requests.map((request) => request.news);
      expect(news[1]).toContain("for skill_mcp: local");
      expect(news[2]).toContain("not yet");
      expect([news[3], news[6]]).toEqual(["echo: one", "echo: two"]);

      const running = () => world.machine.processesWith(`MARK=${world.project}`);
      expect(running()).toHaveLength(2);
      await world.desk.killServer();
      await soon(() => expect(running()).toEqual([]));
    },
  );
});
