import { execSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { soon } from "../../../test/harness/time.ts";
import { terminals } from "./index.ts";

function start() {
  const project = tempProject();
  const opened = project.open([terminals]);
  const run = (tmux_command, more = {}, options = {}) =>
    opened.call("interactive_bash", { tmux_command, ...more }, options);
  const alive = () => JSON.stringify(project.machine.running());
  return { project, ...opened, run, alive };
}

test("a REPL keeps its state, and text reaches it as it was written", async () => {
  const { run } = start();
  await run("new-session -d -s repl node", { wait_for: "> " });
  await run(`send-keys -t repl 'let word = "#(x) $HOME é";' Enter`, { wait_for: "undefined" });
  const late = `send-keys -t repl 'void setTimeout(() => console.log("LATE", word), 300)' Enter`;
  expect(await run(late, { wait_for: "LATE" })).toMatch(/é";\n.*\nLATE #\(x\) \$HOME é|> LATE #\(x\) \$HOME é/s);
  expect(await run("capture-pane -p -t repl", { wait_for: "absent", timeout: 0 })).toContain('"absent" did not appear');
  expect(await run("new-session -s short 'echo last words; exit 3'", { wait_for: "never" })).toMatch(
    /last words.*status 3/s,
  );
  expect(await run("tmux ls")).toBe("repl\nshort");
});

test("the first half of an echo is not taken for the answer", async () => {
  const { run } = start();
  const program = "stty -echo; echo ready; read _; printf say.WORD; sleep 0.5; echo .now; echo WORD.at.last; read _";
  await run(`new-session '${program}'`, { wait_for: "ready" });
  expect(await run("send-keys say.WORD.now Enter", { wait_for: "WORD" })).toContain("WORD.at.last");
});

test("every line that would run passes the shell rules first, however it is typed", async () => {
  const { run, project } = start();
  const rules = { refuse: ({ command }) => command?.startsWith("touch no") };
  await expect(run("new-session 'touch no'", {}, rules)).rejects.toThrow("refused");
  await run("new-session -s sh 'echo ready; exec bash --norc'", { wait_for: "bash-" }, rules);
  await run("send-keys 'tou'", {}, rules);
  await expect(run("send-keys ch Space no Enter", {}, rules)).rejects.toThrow("refused");
  await expect(run("send-keys Up Enter")).rejects.toThrow("takes no Up");
  await expect(run("run-shell 'touch no'")).rejects.toThrow("not available");
  await expect(run("ls; touch no")).rejects.toThrow("one tmux command");
  expect(await run("send-keys 'ch yes; ls -m; echo $((40+2))' Enter", { wait_for: "42" }, rules)).toMatch(/^yes$/m);
  expect(project.read("yes")).toBe("");
});

test("no key runs a line that the rules have not seen, through an end of input or typed ahead", async () => {
  const { run } = start();
  await run("new-session -s sh 'echo ready; exec sh'", { wait_for: "ready" });
  await expect(run("send-keys 'touch no' C-d C-d")).rejects.toThrow("takes no C-d");
  await run(`send-keys '(echo $((40+2)); exec sleep 600)' Enter`, { wait_for: "42" });
  await expect(run("send-keys 'ls' BSpace BSpace 'touch no' Enter")).rejects.toThrow("takes no BSpace");
});

test("a full-screen program gets any key, and the one that ends it is no part of the next command", async () => {
  const { run, project, permits } = start();
  project.write({
    "tui.js": `process.stdin.setRawMode(true).on("data", (key) => (key == "q" ? process.exit() : console.log([...key])));
      console.log("READY");`,
  });
  await run("new-session 'PS1=prompt: bash --norc'", { wait_for: "prompt:" });
  await run("send-keys 'node tui.js' Enter", { wait_for: "READY" });
  expect(await run("send-keys Up", { wait_for: "65" })).toContain("27, 91, 65");
  await run("send-keys q", { wait_for: "prompt:" });
  await run("send-keys 'ls' Enter");
  expect(permits.at(-1).command).toBe("ls");
});

test("terminals end with Belay, unless the user keeps one", async () => {
  const { run, belay, session, alive } = start();
  await run("new-session -s gone 'nohup sleep 601 >/dev/null & echo up; sleep 602'", { wait_for: "up" });
  await run("new-session -s kept 'echo up; sleep 603'", { wait_for: "up" });
  const { notice } = await belay.kit.commands[0].run(session, "keep kept");
  const tmux = /tmux -S \S+/.exec(notice)[0];
  onTestFinished(() => void execSync(`${tmux} kill-server`));
  await belay.dispose();
  await soon(() => expect(alive()).not.toMatch(/sleep 60[12]/));
  expect(execSync(`${tmux} capture-pane -p`, { encoding: "utf8" })).toContain("up");
});

test("without tmux, the user is told once", async () => {
  const { run, notices } = start();
  vi.stubEnv("PATH", "");
  for (const _ of [1, 2]) await expect(run("ls")).rejects.toThrow("not installed");
  expect(notices).toHaveLength(1);
});
