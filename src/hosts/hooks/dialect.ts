import type { ToolCall, Usage } from "../../core/events.ts";
import type { Capabilities, TranscriptMessage } from "../../core/host.ts";
import type { Project } from "../../core/project.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";
import type { McpCall } from "../mcp/serve-tools.ts";

/** What a host tells a hook, under the names that Codex and Claude Code share. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  transcript_path?: string;
  permission_mode?: string;
  model?: string;
  /** Set inside a sub-agent. */
  agent_id?: string;
  agent_type?: string;
  source?: string;
  prompt?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  error?: string;
  last_assistant_message?: string;
  background_tasks?: { id: string; type: string }[];
}

export interface HookAnswer {
  hookSpecificOutput?: { hookEventName: string; additionalContext?: string };
}

/** What one line of a host's transcript file says. */
export interface TranscriptLine {
  message?: TranscriptMessage;
  /** A reply's id may recur, and counts once. */
  reply?: { id: string; model: string; usage: Usage };
  interrupted?: boolean;
}

/** Keeps Belay's tools within the host's rules. */
export interface Rules {
  permit(request: PermissionRequest): Promise<void>;
  sandbox?(): string[];
  /** Sees each call before it is handled. */
  observe?(call: McpCall): void;
}

/** Where Codex and Claude Code differ, from inside. */
export interface Dialect {
  name: string;
  provider: string;
  can: Capabilities;
  /** What the host puts before the names of Belay's tools. */
  toolPrefix: string;
  /** The host's own slash commands whose names Belay's have too. */
  ownCommands: string[];
  /** More fields for each tool in the list. */
  toolMarks: object;
  experimental?: Record<string, Record<string, never>>;
  /** What a hook adds to its answer to end the turn at once, if it can. */
  halt?: object;
  /** For a host that has several hooks share one answer. `answer` works it out. */
  share?(call: McpCall, answer: () => Promise<HookAnswer>): Promise<HookAnswer>;
  input(call: McpCall): HookInput;
  /** The id under which hooks saw this call, if it is the model's. */
  toolUseId(call: McpCall): string | undefined;
  /** The kind, files and arguments of a call to one of the host's own tools. */
  describeCall(name: string, args: Record<string, unknown>, cwd: string): Promise<Partial<ToolCall>>;
  result(input: HookInput): { output: string; exitCode?: number };
  transcriptLine(line: never): TranscriptLine | undefined;
  rules(project: Project): Rules;
}
