import type * as z from "zod";
import type { Session } from "../session.ts";

/** Something that must pass the host's permission rules. Paths are absolute. */
export type PermissionRequest =
  | { kind: "read"; path: string }
  | { kind: "edit"; path: string; diff: string }
  /** `sandboxed` promises to run it through `host.sandbox`, without which a host that has one refuses. */
  | { kind: "shell"; command: string; sandboxed?: boolean }
  | { kind: "tool"; name: string; pattern?: string }
  /** A call that has passed as a `tool` goes to an MCP server, beyond any sandbox. */
  | { kind: "server"; name: string; readOnly: boolean };

export interface ToolContext {
  session: Session;
  callId: string;
  signal: AbortSignal;
  /** Asks the host, which may ask the user. Throws if refused; let that error pass. */
  permit(request: PermissionRequest): Promise<void>;
}

export interface ToolResult {
  output: string;
  /** Unified diffs of the files that changed, for the host's transcript. */
  diffs?: { path: string; diff: string }[];
  /** The id of the child session that the call ran, for the host to link to. */
  child?: string;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** Set this, to a few words for the index, to put the tool behind the gateway instead of in every request. */
  summary?: string;
  /** Finds a tool that this one stands for and that is known only at run time, for the gateway to call by name. */
  member?(name: string): Tool | undefined;
  /** Puts harmless slips in the arguments right before anyone validates them. It may throw a better error. */
  mend?(args: unknown): unknown;
  execute(args: Input, context: ToolContext): Promise<ToolResult | string>;
}

export const defineTool = <Input>(tool: Tool<Input>): Tool => tool as Tool;
