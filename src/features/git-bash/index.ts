import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineFeature } from "../../core/feature.ts";
import { runProgram } from "../../core/system/processes.ts";
import { shellProgram } from "../../core/system/windows.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import description from "./git-bash.md";

/** The folder changes inside the sandbox, so that `workdir` has no say in what the sandbox allows. */
const SCRIPT = 'cd -- "$1" && eval "set --; $2"';

const gitBashTool = (belay: Belay): Tool =>
  defineTool({
    name: "git_bash",
    description,
    input: z.object({
      command: z.string().min(1),
      timeout: z.int().min(1).max(1_800_000).default(120_000).describe("In milliseconds"),
      workdir: z.string().optional(),
      description: z.string().optional(),
    }),
    async execute({ command, timeout, workdir }, { permit, signal }) {
      await permit({ kind: "shell", command, sandboxed: true });
      const [program = "", ...args] = [...(belay.host.sandbox?.() ?? []), shellProgram("bash"), "-c", SCRIPT];
      const { exitCode, timedOut, output } = await runProgram(program, [...args, "bash", workdir || ".", command], {
        cwd: belay.directory,
        env: { ...process.env, ...belay.kit.shellEnv },
        timeoutMs: timeout,
        signal,
      });
      return `${output.trimEnd()}\n[${timedOut ? `Timed out after ${timeout} ms` : `Exit ${exitCode}`}]`.trimStart();
    },
  });

export const gitBash = defineFeature({
  name: "git-bash",
  setup: (belay) => ({ tools: belay.host.can.onlyPowerShell ? [gitBashTool(belay)] : [] }),
});
