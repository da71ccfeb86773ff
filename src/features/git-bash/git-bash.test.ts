import { chmodSync, existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { runTool } from "../../core/tools/run.ts";
import { codexDialect } from "../../hosts/codex/dialect.ts";
import { HookHost } from "../../hosts/hooks/host.ts";
import { toolCall } from "../../hosts/opencode/tool-calls.ts";
import { features } from "../index.ts";
import { gitBash } from "./index.ts";

/** Codex's adapter as it is on Windows, with a launcher that only says what sandbox it was given. */
function inCodex() {
  const project = tempProject({ "my src/a.txt": "A", "~/codex": '#!/bin/sh\necho "in $3"; shift 4; exec "$@"' });
  chmodSync(project.resolve("~/codex"), 0o755);
  const dialect = { ...codexDialect, can: { ...codexDialect.can, onlyPowerShell: true } };
  const { belay, rules } = new HookHost(dialect, project.directory, [gitBash]);
  const context = { signal: new AbortController().signal, permit: (request) => rules.permit(request) };
  const meta = {
    "codex/sandbox-launcher": { codexExecutable: project.resolve("~/codex") },
    "codex/sandbox-state": "box",
  };
  const run = async (args) => (await runTool(belay.kit.tools[0], args, context)).output;
  return { project, run, reportSandbox: () => rules.observe({ meta }) };
}

test("git_bash runs only inside the sandbox that Codex reports", async () => {
  const { project, run, reportSandbox } = inCodex();
  await expect(run({ command: "touch made" })).rejects.toThrow("did not say what its sandbox allows");
  expect(existsSync(project.resolve("made"))).toBe(false);

  reportSandbox();
  expect(await run({ command: '[[ $# = 0 ]] && cat "a.txt"; exit 3', workdir: "my src" })).toBe(
    'in "box"\nA\n[Exit 3]',
  );
  expect(await run({ command: "touch made", workdir: "$(touch made)" })).toContain("[Exit 1]");
  expect(existsSync(project.resolve("made"))).toBe(false);
  expect(await run({ command: "sleep 600", timeout: 50 })).toContain("[Timed out after 50 ms]");
});

test("git_bash is absent where the host has Bash, and is a shell call to every guard", async () => {
  expect(tempProject().open([gitBash], { can: codexDialect.can }).belay.kit.toolNames).toEqual([]);
  const call = await codexDialect.describeCall("mcp__belay__git_bash", { command: "make" }, "/");
  expect(call).toMatchObject({ kind: "shell", command: "make" });
});

test.each([
  ["Git Bash", "git status"],
  ["PowerShell", "git status"],
  ["PowerShell", "if ($?) { git status } else { Write-Host 'no vim' }"],
])("no feature adds anything to a command for %s: %s", async (_shell, command) => {
  const { belay, session } = tempProject().open(features);
  vi.stubEnv("SHELL", undefined);
  vi.stubEnv("PSModulePath", "C:\\Program Files\\WindowsPowerShell\\Modules");
  const call = toolCall(belay.directory, "call", "bash", { command });
  await belay.calls.before(session, call);
  expect(call.args).toEqual({ command });
  expect(belay.kit.shellEnv.GIT_PAGER).toBe("cat");
});
