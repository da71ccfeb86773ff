import { join, resolve } from "node:path";
import { isObject } from "../../core/config/jsonc.ts";
import type { ToolCall, ToolKind } from "../../core/events.ts";
import { claudeFolder } from "../../core/prompts/places.ts";
import { parseOrKeep } from "../../core/tools/open-arguments.ts";
import type { Dialect, HookInput, TranscriptLine } from "../hooks/dialect.ts";
import { ownName } from "../hooks/plugin.ts";
import { textIn } from "../hooks/transcript.ts";
import type { McpCall } from "../mcp/serve-tools.ts";
import { claudeRules, TOOL_PREFIX } from "./rules.ts";
import { share } from "./shares.ts";
import { withUnreported } from "./sub-agents.ts";

const KINDS: Record<string, ToolKind> = {
  Read: "read",
  Grep: "search",
  Glob: "search",
  Edit: "edit",
  NotebookEdit: "edit",
  Write: "write",
  Bash: "shell",
  Monitor: "shell",
  TodoWrite: "todo",
  AskUserQuestion: "question",
};
const OWN_FOLDERS = ["rules", "skills", "commands", "agents", "settings.json", "plugins"];
const JSON_FIELDS = ["tool_input", "tool_response", "background_tasks"];

interface Entry {
  type: string;
  message: { id: string; model: string; content: unknown; usage?: Record<string, number> };
  attachment?: { type: string; content: string[] };
}

export const claudeDialect: Dialect = {
  name: "claude",
  provider: "anthropic",
  can: {
    todoTool: false,
    goalCommand: true,
    fileArgument: "file_path",
    wake: false,
    act: false,
    children: false,
    loads: {
      places: [...OWN_FOLDERS.map((name) => `.claude/${name}`), ".mcp.json"],
      instructions: ["CLAUDE.md", "AGENTS.md"],
      instructionsOnRead: true,
      imports: true,
      standing: (directory) => [join(claudeFolder(), "CLAUDE.md"), join(directory, ".claude", "CLAUDE.md")],
    },
  },
  toolPrefix: TOOL_PREFIX,
  ownCommands: ["security-review", "code-review", "debug", "init", "simplify", "verify"],
  // Otherwise the model sees only their names.
  toolMarks: { _meta: { "anthropic/alwaysLoad": true } },
  halt: { continue: false },
  share,
  input: (call) => withUnreported(input(call)),
  toolUseId: ({ meta }) => meta["claudecode/toolUseId"] as string | undefined,
  describeCall,
  result,
  transcriptLine,
  rules: claudeRules,
};

/** Every value comes as text, and as "" if there is none. */
function input({ args }: McpCall): HookInput {
  const given = Object.entries(args).filter(([, value]) => value !== "");
  const fields: HookInput = Object.fromEntries(
    given.map(([key, value]) => [key, JSON_FIELDS.includes(key) ? parseOrKeep(String(value)) : value]),
  ) as never;
  const { agent_id, transcript_path = "" } = fields;
  if (!agent_id) return fields;
  const folder = transcript_path.replace(/\.jsonl$/, "");
  return { ...fields, transcript_path: join(folder, "subagents", `agent-${agent_id}.jsonl`) };
}

async function describeCall(name: string, args: Record<string, unknown>, cwd: string): Promise<Partial<ToolCall>> {
  if (name === "Skill") return { name: "skill", args: { name: args.skill } };
  if (name === "Agent") return { kind: "task", args: { ...args, subagent_type: ownName(String(args.subagent_type)) } };
  const kind = KINDS[name];
  if (!kind) return {};
  const path = args.file_path ?? args.notebook_path ?? args.path;
  const paths = typeof path === "string" ? [resolve(cwd, path)] : [];
  return { kind, paths, command: kind === "shell" ? String(args.command ?? "") : undefined };
}

function result({ tool_name, tool_response, error }: HookInput): { output: string; exitCode?: number } {
  if (error) {
    const [heading = "", code] = /^Exit code (\d+)\n?/.exec(error) ?? [];
    return { output: error.slice(heading.length), exitCode: code ? Number(code) : undefined };
  }
  if (!isObject(tool_response)) return { output: textIn(tool_response) };
  const { stdout, stderr, interrupted, backgroundTaskId, returnCodeInterpretation } = tool_response;
  if (tool_name !== "Bash") return { output: "" };
  const output = [stdout, stderr].filter(Boolean).join("\n");
  // Exit 1 from grep, diff or test counts as a success, with a word on what it means.
  return { output, exitCode: interrupted || backgroundTaskId ? undefined : returnCodeInterpretation ? 1 : 0 };
}

function transcriptLine({ type, message, attachment }: Entry): TranscriptLine | undefined {
  if (attachment?.type === "hook_additional_context") {
    return { message: { role: "user", text: attachment.content.join("\n") } };
  }
  if (type !== "user" && type !== "assistant") return undefined;
  const { id, model, content, usage } = message;
  const text = textIn(content);
  const tokens = (kind: string): number => usage?.[`${kind}_tokens`] ?? 0;
  const cache = { cacheRead: tokens("cache_read_input"), cacheWrite: tokens("cache_creation_input") };
  const used = { input: tokens("input"), output: tokens("output"), reasoning: 0, cost: 0, ...cache };
  return {
    message: { role: type, text },
    reply: used.output ? { id, model, usage: used } : undefined,
    interrupted: type === "user" && text.startsWith("[Request interrupted by user"),
  };
}
