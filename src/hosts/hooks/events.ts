import { PromptRefused } from "../../core/belay.ts";
import type { ToolCall } from "../../core/events.ts";
import type { Session } from "../../core/session.ts";
import { messageOf, paragraphs } from "../../core/util/text.ts";
import type { HookAnswer, HookInput } from "./dialect.ts";
import type { HookHost } from "./host.ts";
import { answerPrompt, rolePrompt } from "./prompts.ts";
import { meet } from "./sessions.ts";

const STOPPED = "Belay has stopped this turn. Use no more tools, and end it.";

interface Decision {
  context?: (string | undefined)[];
  /** Refuses a tool call. */
  deny?: string;
  /** Refuses a prompt, or the end of a turn. */
  block?: string;
}

type Handler = (session: Session, input: HookInput) => Promise<Decision | undefined>;

/** Turns the hook events of Codex and Claude Code into Belay's, and its decisions into their answers. */
export class HookEvents {
  /** The tool calls under way, by the host's id. */
  readonly calls = new Map<string, { session: Session; cwd: string }>();

  constructor(private readonly host: HookHost) {}

  async answer(input: HookInput, cancelled: AbortSignal): Promise<HookAnswer> {
    const { host } = this;
    const session = await meet(host, input);
    const event = input.hook_event_name;
    // No hook tells of the answer to a prompt, so it counts as open until the session next does something.
    host.belay.asks.close(session.id);
    // A hook that runs checks is cancelled when the user interrupts them.
    cancelled.addEventListener("abort", () => void host.belay.gate.turnEnded(session, { kind: "aborted" }));
    const { context = [], deny, block } = (await this.handlers[event]?.(session, input)) ?? {};

    const systemMessage = host.takeNotices(session);
    const additionalContext = paragraphs(...context);
    const specific = deny
      ? { permissionDecision: "deny", permissionDecisionReason: deny }
      : additionalContext && { additionalContext };
    // Codex drops a whole answer that has one key too many.
    return {
      ...(specific && { hookSpecificOutput: { hookEventName: event, ...specific } }),
      ...(block && { decision: "block", reason: block }),
      ...(systemMessage && { systemMessage }),
      ...(deny && host.outbox(session).aborted && host.dialect.halt),
    };
  }

  private readonly afterTool: Handler = async (session, input) => {
    const { belay, dialect } = this.host;
    const { output, exitCode } = dialect.result(input);
    const call = await this.toolCall(input);
    const inProject = this.calls.get(call.id)?.cwd === belay.directory;
    this.calls.delete(call.id);
    if (input.error && call.kind !== "shell") return undefined;
    const { context } = await belay.calls.review(session, { ...call, ...(inProject && { exitCode }) }, output);
    return { context: [context, ...this.host.outbox(session).messages.splice(0)] };
  };

  private readonly stop: Handler = async (session, { last_assistant_message, background_tasks = [] }) => {
    const { gate } = this.host.belay;
    // The host wakes the session when its own sub-agent ends.
    if (!session.parent && background_tasks.some(({ type }) => type === "subagent")) return undefined;
    // No hook tells of a sub-agent that was killed.
    for (const child of session.children) await gate.turnEnded(child, { kind: "aborted" });
    await this.host.working(session);
    if (!gate.isActive(session)) return undefined;
    const settled = gate.settled(session);
    await gate.turnEnded(session, { kind: "finished", reply: last_assistant_message ?? "" });
    if (gate.isActive(session)) return { block: this.host.outbox(session).messages.splice(0).join("\n\n") };
    // The host may exit on this answer, so the verdict is stored first.
    await settled;
    for (const [id, call] of this.calls) if (call.session === session) this.calls.delete(id);
    return undefined;
  };

  private readonly handlers: Record<string, Handler> = {
    SessionStart: async (session) => ({
      context: [rolePrompt(this.host, session), await this.host.belay.onCompaction(session)],
    }),
    UserPromptSubmit: async (session, { prompt = "" }) => {
      if (prompt.startsWith("<task-notification>")) return void (await this.host.working(session));
      return answerPrompt(this.host, session, prompt).catch((error) => {
        if (!(error instanceof PromptRefused)) throw error;
        return { block: this.host.takeNotices(session) };
      });
    },
    SubagentStart: async (session) => ({ context: [await this.host.belay.onPrompt(session, "")] }),
    PreToolUse: async (session, input) => {
      const { belay, outbox } = this.host;
      // The hosts let a call through when its hook fails.
      try {
        const call = await this.toolCall(input);
        this.calls.set(call.id, { session, cwd: input.cwd });
        await this.host.working(session);
        if (session.lineage.some((member) => outbox(member).aborted)) return { deny: STOPPED };
        return void (await belay.calls.before(session, call));
      } catch (error) {
        return { deny: messageOf(error) };
      }
    },
    PermissionRequest: async (session, input) => {
      const { name, kind, command, paths } = await this.toolCall(input);
      const text = `${name} ${command ?? paths.join(", ")}`.trim();
      const ask = { kind: kind === "question" ? kind : "permission", text } as const;
      return void (await this.host.belay.asks.open(session, session.id, ask));
    },
    PostToolUse: this.afterTool,
    PostToolUseFailure: this.afterTool,
    Stop: this.stop,
    SubagentStop: this.stop,
    StopFailure: async (session, { last_assistant_message, error = "" }) =>
      void (await this.host.belay.gate.turnEnded(session, { kind: "failed", error: last_assistant_message ?? error })),
    Interrupt: async (session) => void (await this.host.belay.gate.turnEnded(session, { kind: "aborted" })),
  };

  private async toolCall({ tool_name = "", tool_input = {}, tool_use_id = "", cwd }: HookInput): Promise<ToolCall> {
    const { dialect } = this.host;
    const name = tool_name.startsWith(dialect.toolPrefix) ? tool_name.slice(dialect.toolPrefix.length) : tool_name;
    const kind = name === "todowrite" ? "todo" : "other";
    const own = await dialect.describeCall(tool_name, tool_input, cwd);
    return { id: tool_use_id, name, kind, args: tool_input, paths: [], ...own };
  }
}
