import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished } from "vitest";
import { Chat, serve } from "../harness/real-hosts/chat.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall, viaGateway } from "../harness/replies/calls.ts";
import { background, cast } from "../harness/replies/children.ts";
import { Terminal } from "../harness/terminal.ts";
import { soon } from "../harness/time.ts";

const keys = (tmux_command, wait_for) => viaGateway("interactive_bash", { tmux_command, wait_for });

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

onEachHost((scenario, host) => {
  scenario(
    "a pane attaches to its own server of two, terminals and monitors obey the rules, and a kill ends them all",
    async (world) => {
      world.configure({ tmux: { enabled: true } });
      world.configureHost({ permission: { bash: { "*": "allow", "touch *": "deny" } } });
      const terminal = await Terminal.open(world.machine, world.project, ["sleep", "600"], { columns: 300 });
      onTestFinished(terminal.close);
      const env = { TMUX: `${terminal.socket},1,0`, TMUX_PANE: "%0" };
      await world.desk.server();
      const port = await freePort();
      const second = await serve(host, world.machine, { env, port });
      onTestFinished(second.stop);

      const of = cast(world.model, {
        main: [
          keys("new-session -s sh 'bash --norc'", "bash-"),
          { calls: [keys("send-keys 'touch typed' Enter"), viaGateway("monitor_start", { command: "touch watched" })] },
          keys("send-keys 'n=41; sleep 605 &' Enter", "[1]"),
          viaGateway("monitor_start", { command: "echo noise; echo ERROR one; sleep 606", match_pattern: "^ERR" }),
          { text: "Watching." },
          keys("send-keys 'echo $((n+1))' Enter", "42"),
          background("kid"),
          stall,
        ],
        kid: [host.shell("echo CHILD-$((6*7))"), stall],
      });
      const chat = await Chat.open(world, second);
      await chat.remote.prompt(chat.id, { text: "work" }).catch(() => {});
      await soon(() => expect(terminal.screen("-t", "%1")).toContain("CHILD-42"));
      const viewers = world.machine
        .processesWith("BELAY_PANE=1")
        .filter(({ command }) => command.includes(`127.0.0.1:${port}`));
      expect(viewers).not.toEqual([]);
      expect([world.exists("typed"), world.exists("watched")]).toEqual([false, false]);
      expect(of("main")[5].news).toMatch(/">\nERROR one\n<\/output>/);
      expect(of("main")[6].news).toMatch(/^42$/m);

      const sleepers = () => world.machine.running(/^sleep 60[56]/);
      expect(sleepers()).toHaveLength(2);
      chat.close();
      second.child.kill("SIGKILL");
      await soon(() =>
        expect([terminal.run("list-panes", "-a", "-F", "#{pane_id}"), sleepers()]).toEqual(["%0\n", []]),
      );
    },
  );
});
