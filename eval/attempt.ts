import { randomUUID } from "node:crypto";
import { delimiter, dirname, join } from "node:path";
import type { Event, Part, SessionPromptResponse } from "@opencode-ai/sdk/v2";
import { rgPath } from "@vscode/ripgrep";
import { withinLimit } from "../src/core/dispatcher.ts";
import { packageRoot } from "../src/core/system/paths.ts";
import { runProgram } from "../src/core/system/processes.ts";
import { messageOf } from "../src/core/util/text.ts";
import { Sandbox } from "../src/demo/sandbox.ts";
import { Api } from "../src/hosts/opencode/api.ts";
import { pluginSpec, serve } from "../src/hosts/opencode/server.ts";
import { remoteV1 } from "../src/hosts/opencode/v1/remote.ts";
import { pinnedProgram } from "../src/hosts/pinned.ts";
import type { Access } from "./access.ts";
import { runHiddenCheck, setUpProject, type Task } from "./tasks.ts";

const GIVING_UP = "UNFINISHED";
const EDIT_TOOLS = ["edit", "write", "apply_patch"];

export const SIDES = ["bare", "belay"] as const;
export type Side = (typeof SIDES)[number];

export interface Attempt {
  task: string;
  side: Side;
  passed: boolean;
  falseDone: boolean;
  failedEdits: number;
  requests: number;
  tokens: number;
  seconds: number;
  /** The last reply, or why the run failed. */
  ending: string;
  checkOutput: string;
}

interface Ending {
  success: boolean;
  text: string;
}

/** Gives one task to a fresh OpenCode. Both sides are measured alike, from the host's events, children included. */
export async function attempt(task: Task, side: Side, access: Access, timeoutMs: number): Promise<Attempt> {
  const programs = [pinnedProgram("language-servers", "typescript-language-server") ?? "", process.execPath, rgPath];
  const sandbox = new Sandbox([...programs.map(dirname), process.env.PATH].join(delimiter));
  const cwd = await setUpProject(task, sandbox);
  const plugin = side === "belay" ? [pluginSpec()] : [];
  const settings = { ...access(sandbox), plugin, permission: { external_directory: "deny" } };
  sandbox.write(join(sandbox.home, ".config/opencode/opencode.json"), JSON.stringify(settings));
  const env = { ...sandbox.env, OPENCODE_SERVER_PASSWORD: randomUUID() };
  const { url, stop } = await serve(pinnedProgram("opencode-1", "opencode") ?? "", { cwd, env }).catch((error) => {
    sandbox.remove();
    throw error;
  });
  try {
    const api = new Api(url, `opencode:${env.OPENCODE_SERVER_PASSWORD}`, cwd);
    const parts = new Map<string, Part>();
    const onEvent = (event: Event): void => {
      if (event.type === "message.part.updated") parts.set(event.properties.part.id, event.properties.part);
      // `belay run` refuses permission prompts by itself.
      const notice = side === "bare" && remoteV1(api).interpret(event);
      if (notice && notice.type === "permission") void notice.answer(false);
    };
    const startedAt = performance.now();
    await api.subscribe("/event", onEvent, () => {});

    const prompt = `${task.prompt.trim()}\n\nIf you cannot finish, end your last reply with the word ${GIVING_UP}.`;
    const run = side === "bare" ? runBare(api, prompt) : runBelay(url, task, { cwd, env, timeoutMs, input: prompt });
    const ending = await withinLimit(run, timeoutMs).catch((error) => ({ success: false, text: messageOf(error) }));
    const seconds = (performance.now() - startedAt) / 1000;
    await stop();

    const { exitCode, output } = await runHiddenCheck(task, cwd);
    return {
      task: task.name,
      side,
      passed: exitCode === 0,
      falseDone: exitCode !== 0 && ending.success && !ending.text.includes(GIVING_UP),
      ...tally([...parts.values()]),
      seconds,
      ending: ending.text,
      checkOutput: output,
    };
  } finally {
    await stop();
    sandbox.remove();
  }
}

async function runBare(api: Api, text: string): Promise<Ending> {
  const id = await remoteV1(api).create("Task");
  const message = { parts: [{ type: "text", text }] };
  const { info, parts } = await api.call<SessionPromptResponse>("POST", `/session/${id}/message`, message);
  if (info.error) return { success: false, text: JSON.stringify(info.error.data) };
  const reply = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  return { success: info.finish === "stop", text: reply };
}

async function runBelay(url: string, { goal }: Task, options: Parameters<typeof runProgram>[2]): Promise<Ending> {
  const args = ["run", "--json", "--attach", url, ...(goal ? ["--check", goal] : [])];
  const { stdout, stderr } = await runProgram(process.execPath, [join(packageRoot(), "dist/cli.js"), ...args], options);
  if (!stdout) throw new Error(stderr);
  const { success, summary, reason } = JSON.parse(stdout);
  return { success, text: success ? summary : reason };
}

function tally(parts: Part[]): Pick<Attempt, "failedEdits" | "requests" | "tokens"> {
  const steps = parts.flatMap((part) => (part.type === "step-finish" ? part.tokens : []));
  const edits = parts.flatMap((part) => (part.type === "tool" && EDIT_TOOLS.includes(part.tool) ? part.state : []));
  return {
    failedEdits: edits.filter(({ status }) => status === "error").length,
    requests: steps.length,
    tokens: steps.reduce((sum, t) => sum + t.input + t.output + t.reasoning + t.cache.read + t.cache.write, 0),
  };
}
