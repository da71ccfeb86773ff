import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ToolCall } from "../../core/events.ts";
import { parseShell } from "../../core/system/shell-syntax.ts";
import { isWindows } from "../../core/system/windows.ts";
import type { Dialect, HookInput, TranscriptLine } from "../hooks/dialect.ts";
import { textIn } from "../hooks/transcript.ts";
import { patchedFiles } from "../shared/content.ts";
import { Sandbox } from "./sandbox.ts";

interface Rollout {
  type: string;
  payload: {
    role?: string;
    content?: unknown;
    response_id: string;
    model: string;
    usage: Record<`${"input" | "cached_input" | "cache_write_input" | "output" | "reasoning_output"}_tokens`, number>;
  };
}

export const codexHome = (): string => process.env.CODEX_HOME || join(homedir(), ".codex");

export const codexDialect: Dialect = {
  name: "codex",
  provider: "openai",
  can: {
    todoTool: false,
    goalCommand: true,
    fileArgument: "path",
    wake: false,
    act: true,
    children: false,
    onlyPowerShell: isWindows(),
    loads: {
      places: [".agents/skills"],
      instructions: ["AGENTS.override.md", "AGENTS.md"],
      instructionsOnRead: false,
      standing: () => [join(codexHome(), "AGENTS.md")],
    },
  },
  toolPrefix: "mcp__belay__",
  ownCommands: [],
  // Codex runs such a tool without asking. What the tool then does must pass the sandbox.
  toolMarks: { annotations: { destructiveHint: false, openWorldHint: false } },
  experimental: { "codex/sandbox-state-meta": {} },
  input({ args, meta }) {
    // A hook that names `agent_id` is not called on the main thread.
    const agent_id = meta.threadId === args.session_id ? undefined : meta.threadId;
    return { agent_id, ...args } as HookInput;
  },
  toolUseId: ({ meta }) => meta.callId as string | undefined,
  describeCall,
  result: ({ tool_response }) => ({
    output: textIn((tool_response as { content?: unknown } | null)?.content ?? tool_response),
  }),
  transcriptLine,
  rules: (project) => new Sandbox(project.directory),
};

async function describeCall(name: string, args: Record<string, unknown>, cwd: string): Promise<Partial<ToolCall>> {
  const command = String(args.command ?? "");
  if (name === "Bash" || name === "mcp__belay__git_bash")
    return { kind: "shell", command, paths: await filesNamedIn(command, cwd) };
  if (name === "apply_patch") {
    const paths = patchedFiles(command).map((path) => resolve(cwd, path));
    return { kind: "patch", args: { patchText: command }, paths };
  }
  if (name === "update_plan" && Array.isArray(args.plan)) {
    return { kind: "todo", args: { todos: args.plan.map(({ step, status }) => ({ content: step, status })) } };
  }
  if (name.endsWith("spawn_agent")) return { kind: "task", args: { ...args, subagent_type: args.agent_type } };
  if (name.endsWith("wait_agent")) return { kind: "search" };
  if (name === "view_image") return { kind: "read", paths: [resolve(cwd, String(args.path))] };
  return name === "request_user_input" ? { kind: "question" } : {};
}

/** Codex has no tool for reading, so the files in hand are those that its shell commands name. */
async function filesNamedIn(command: string, cwd: string): Promise<string[]> {
  const { operands } = await parseShell(command).catch(() => ({ operands: [] }));
  return [...new Set(operands.map((operand) => resolve(cwd, operand)))].filter((path) => {
    try {
      return statSync(path, { throwIfNoEntry: false })?.isFile();
    } catch {
      return false;
    }
  });
}

function transcriptLine({ type, payload }: Rollout): TranscriptLine | undefined {
  const { role, usage } = payload;
  if (type === "response_item" && role) {
    return { message: { role: role === "assistant" ? role : "user", text: textIn(payload.content) } };
  }
  if (type !== "token_usage_record") return undefined;
  const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = usage;
  const reasoning = usage.reasoning_output_tokens;
  const input = usage.input_tokens - cacheRead - cacheWrite;
  const output = usage.output_tokens - reasoning;
  const { response_id: id, model } = payload;
  return { reply: { id, model, usage: { input, output, reasoning, cacheRead, cacheWrite, cost: 0 } } };
}
