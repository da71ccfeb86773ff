import { setMaxListeners } from "node:events";
import type { Belay } from "../belay.ts";
import { isObject } from "../config/jsonc.ts";
import { contextOf, type Sourced } from "../context.ts";
import type { ToolCall } from "../events.ts";
import type { Session } from "../session.ts";
import { clip } from "../util/text.ts";
import { Changes } from "./changes.ts";
import { GATEWAY } from "./gateway.ts";
import { runTool } from "./run.ts";
import type { PermissionRequest, Tool, ToolContext, ToolResult } from "./tool.ts";

/** Takes each tool call, the host's or Belay's own, past the hooks. */
export class Calls {
  readonly changes = new Changes();

  constructor(private readonly belay: Belay) {}

  /** Throws, with the reason for the model, if a guard denies the call. */
  async before(session: Session, call: ToolCall): Promise<void> {
    if (call.name === GATEWAY) return;
    const { kit, dispatcher, journal } = this.belay;
    session.silence.toolStarted();
    if (kit.disabledTools.includes(call.name)) throw new Error(`${call.name} is disabled.`);
    for await (const { deny, args, paths } of dispatcher.decisions("beforeTool", { session, call })) {
      if (deny) {
        await this.failed(session, call.id);
        throw new Error(deny);
      }
      Object.assign(call.args, args);
      call.paths = paths ?? call.paths;
    }
    noteToolUse(session);
    this.changes.watch(session, call);
    journal.add(session, "tool", { name: call.name, summary: clip(call.command ?? call.paths.join(" "), 200) });
  }

  async failed(session: Session, callId: string): Promise<void> {
    await this.belay.dispatcher.emit("toolFailed", { session, callId });
  }

  /** Gives the result as the model should see it. */
  async after(session: Session, call: ToolCall, output: string): Promise<string> {
    const result = await this.review(session, call, output);
    return result.context ? `${result.output}\n\n${result.context}` : result.output;
  }

  /** The same in two parts, for a host that lets a hook add to a result but not change it. */
  async review(session: Session, call: ToolCall, output: string): Promise<{ output: string; context?: string }> {
    if (call.name === GATEWAY) return { output };
    const { dispatcher, journal, gate } = this.belay;
    noteToolUse(session);
    const event = { session, call, output, changes: this.changes.collect(session, call.id) };
    const decisions: Sourced[] = [];
    for await (const decision of dispatcher.decisions("afterTool", event)) {
      event.output = decision.output ?? event.output;
      decisions.push(decision);
    }
    const context = contextOf(journal, session, decisions);
    await gate.stepping(session);
    session.silence.toolEnded();
    return { output: event.output, context };
  }

  /** Runs one of Belay's tools. What it is about to do must pass the guards, and then the host's `permit`. */
  run(tool: Tool, args: unknown, context: ToolContext): Promise<ToolResult> {
    const permit = (request: PermissionRequest): Promise<void> =>
      this.permit(context.session, request).then(() => context.permit(request));
    // Parallel calls share the host's signal, which warns on the terminal once it has eleven listeners.
    setMaxListeners(0, context.signal);
    return runTool(tool, args, { ...context, permit });
  }

  /** Runs a tool of which the host reports no events, such as one behind the gateway. Hooks see its own name. */
  async runWithHooks(tool: Tool, args: unknown, context: ToolContext): Promise<ToolResult> {
    const { session, callId: id } = context;
    const call: ToolCall = { id, name: tool.name, kind: "other", args: isObject(args) ? args : {}, paths: [] };
    await this.before(session, call);
    const result = await runTool(tool, args, context);
    const paths = result.diffs?.map(({ path }) => path) ?? [];
    return { ...result, output: await this.after(session, { ...call, paths }, result.output) };
  }

  /** Throws, with the reason for the model, if a guard refuses what one of Belay's tools is about to do. */
  permit(session: Session, request: PermissionRequest): Promise<void> {
    return this.belay.dispatcher.guard("permit", { session, request });
  }
}

function noteToolUse(session: Session): void {
  for (const member of session.lineage) member.lastToolAt = Date.now();
}
