import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ToolCall, ToolKind } from "../../core/events.ts";
import { effectsOf, requestsOf } from "../../core/permissions.ts";
import { expandHome } from "../../core/system/paths.ts";
import { quoted } from "../../core/system/shell-syntax.ts";
import { inputSchemaOf } from "../../core/tools/run.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";
import { messageOf } from "../../core/util/text.ts";
import { subAgentList } from "../shared/agents.ts";
import { textOf } from "../shared/content.ts";
import type { CallEvent, ResultEvent } from "./api.ts";
import type { PiHost } from "./host.ts";
import { obeyRules } from "./permissions.ts";
import type { Seat } from "./seat.ts";

const KINDS: Record<string, ToolKind> = {
  read: "read",
  grep: "search",
  find: "search",
  ls: "search",
  edit: "edit",
  write: "write",
  bash: "shell",
  todowrite: "todo",
  task: "task",
};

const PAGE_NOTICE = /\n\n\[[^\n]*Use offset=\d+ to continue\.\]$/;

/** Pi's file tools take `~` and `file://`, and Belay must mean the same file. */
const plainPath = (path: string): string => (path.startsWith("file://") ? fileURLToPath(path) : expandHome(path));

function toolCall(directory: string, { toolCallId: id, toolName: name, input: args }: CallEvent): ToolCall {
  const kind = KINDS[name] ?? "other";
  const path = kind !== "other" && typeof args.path === "string" ? plainPath(args.path) : undefined;
  if (path) args.path = path;
  const command = kind === "shell" ? String(args.command) : undefined;
  return { id, name, kind, args, paths: path ? [resolve(directory, path)] : [], command };
}

/** Pi shows a file without line numbers, and features know a listing by them. */
function numbered({ input, details }: ResultEvent, text: string): string {
  if (!text || text.startsWith("Read image file [") || details?.truncation?.firstLineExceedsLimit) return text;
  const notice = PAGE_NOTICE.exec(text)?.[0] ?? "";
  const lines = (notice ? text.slice(0, -notice.length) : text.replace(/\n$/, "")).split("\n");
  const first = Math.max(1, Number(input.offset) || 1);
  return lines.map((line, index) => `${first + index}: ${line}`).join("\n") + notice;
}

/** Registers Belay's tools. A tool with the name of one of Pi's takes its place. */
export function registerTools(host: PiHost, seat: Seat): void {
  const { belay } = host;
  const { session, pi } = seat;
  const subAgents = host.team.filter(
    ({ name, mode }) => mode !== "primary" && !effectsOf(host.rulesOver(session), "task", name).includes("deny"),
  );

  const permit = (request: PermissionRequest): Promise<void> => obeyRules(host, seat, request);

  for (const tool of belay.kit.tools) {
    pi.registerTool({
      name: tool.name,
      label: tool.name,
      description: tool.description + (tool.name === "task" ? subAgentList(subAgents) : ""),
      parameters: inputSchemaOf(tool),
      prepareArguments: tool.mend,
      async execute(callId, args, signal = new AbortController().signal) {
        const { output } = await belay.calls.run(tool, args, { session, callId, signal, permit });
        return { content: [{ type: "text", text: output }], details: {} };
      },
    });
  }
}

export function hookTools(host: PiHost, seat: Seat): void {
  const { belay } = host;
  const { session, pi } = seat;
  const callOf = (event: CallEvent): ToolCall => toolCall(belay.directoryOf(session), event);
  const exports = Object.entries(belay.kit.shellEnv).map(([name, value]) => `export ${name}=${quoted(value)}; `);

  pi.on("tool_call", async (event) => {
    try {
      const call = callOf(event);
      await belay.calls.before(session, call);
      // Belay's own tools ask when they know what they will do.
      if (!belay.kit.toolNames.includes(call.name))
        for (const request of requestsOf(callOf(event))) await obeyRules(host, seat, request);
      if (call.kind === "shell") event.input.command = exports.join("") + event.input.command;
    } catch (error) {
      await belay.calls.failed(session, event.toolCallId);
      return { block: true, reason: messageOf(error) };
    }
  });

  pi.on("tool_result", async (event) => {
    const { content, isError, structuredContent, toolName, input } = event;
    // Pi counts a command's exit code as an error of the tool.
    if (toolName === "bash") input.command = String(input.command).replace(exports.join(""), "");
    else if (isError) return void (await belay.calls.failed(session, event.toolCallId));
    const before = textOf(content);
    const shown = toolName === "read" ? numbered(event, before) : before;
    const text = await belay.calls.after(session, callOf(event), shown);
    if (text === before) return;
    return { content: [{ type: "text", text }, ...content.filter(({ type }) => type !== "text")], structuredContent };
  });
}
