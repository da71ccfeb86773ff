import type { Belay } from "../../../core/belay.ts";
import type { ToolCall } from "../../../core/events.ts";
import type { FeatureParts, Hook } from "../../../core/feature.ts";
import { perSession, type Session } from "../../../core/session.ts";
import { log } from "../../../core/system/log.ts";
import { clip, paragraphs } from "../../../core/util/text.ts";
import type { HookEvent } from "./definitions.ts";
import { HookRunner, type Occasion, type Verdict } from "./runner.ts";
import { changedArguments, type ToolUse, toolUses } from "./tool-use.ts";

/** Raises Claude Code's hook events from Belay's. */
export function claudeHooks(belay: Belay): Pick<FeatureParts, "hooks" | "dispose"> {
  const runner = new HookRunner(belay);
  const started = new Set<Session>();
  /** `context` waits for the next prompt or result that can carry it. */
  const state = perSession(() => ({ context: [] as (string | undefined)[], stopRefused: false }));

  async function fire(session: Session, event: HookEvent, occasion: Occasion): Promise<Verdict> {
    const verdict = await runner.fire(session, event, occasion);
    if (verdict.halt) {
      belay.notify(session, verdict.halt);
      await belay.gate.stop(session);
    }
    return verdict;
  }

  async function start(session: Session): Promise<Verdict> {
    if (started.has(session)) return {};
    started.add(session);
    if (session.parent) return fire(session, "SubagentStart", { names: [session.agent ?? ""] });
    if (!runner.has(session, "SessionStart")) return {};
    const history = await belay.host.transcript(session.id).catch(() => []);
    const source = history.some(({ role }) => role === "assistant") ? "resume" : "startup";
    return fire(session, "SessionStart", { names: [source], fields: { source } });
  }

  async function end(session: Session, reason: string): Promise<void> {
    runner.abort(session);
    if (started.delete(session) && !session.parent)
      await runner.fire(session, "SessionEnd", { names: [reason], fields: { reason } });
  }

  /** Nothing waits for these hooks. */
  function notify(session: Session, type: string, message: string): void {
    runner
      .fire(session, "Notification", { names: [type], fields: { notification_type: type, message } })
      .catch((error) => log("Cannot run hooks", error));
  }

  const aboutTool = ({ id }: ToolCall, use: ToolUse, more: object = {}): Occasion => ({
    names: use.names,
    use,
    fields: { tool_name: use.names[0], tool_input: use.input, tool_use_id: id, ...more },
  });

  const hook: Hook = {
    name: "claude-code-hooks",
    // Each command has its own limit.
    timeoutMs: Number.POSITIVE_INFINITY,
    async beforePrompt({ session, text }) {
      if (session.parent) return;
      runner.reload(session);
      state(session).context.push((await start(session)).context);
      const { block, halt, context } = await fire(session, "UserPromptSubmit", { fields: { prompt: text } });
      if (block ?? halt) return { deny: `A hook refused the prompt: ${block ?? halt}` };
      state(session).context.push(context);
      return undefined;
    },
    async prompt({ session }) {
      state(session).stopRefused = false;
      return { context: paragraphs((await start(session)).context, ...state(session).context.splice(0)) };
    },
    async beforeTool({ session, call }) {
      if (!runner.has(session, "PreToolUse")) return;
      let args: ToolCall["args"] | undefined;
      for (const use of toolUses(call)) {
        const { block, halt, context, updatedInput } = await fire(session, "PreToolUse", aboutTool(call, use));
        if (block ?? halt) return { deny: block ?? halt };
        state(session).context.push(context);
        if (updatedInput) args = changedArguments(call, use, updatedInput, belay.host.can.fileArgument);
      }
      return { args };
    },
    async afterTool({ session, call, output }) {
      const context = state(session).context.splice(0);
      for (const use of runner.has(session, "PostToolUse") ? toolUses(call) : []) {
        const tool_response =
          call.kind === "shell"
            ? { stdout: output, stderr: "", interrupted: false }
            : { filePath: use.input.file_path, success: true, output };
        const verdict = await fire(session, "PostToolUse", aboutTool(call, use, { tool_response }));
        context.push(verdict.block, verdict.halt, verdict.context);
      }
      return { context: paragraphs(...context) };
    },
    async idle({ session, reply, signal }) {
      const fields = { stop_hook_active: state(session).stopRefused, last_assistant_message: reply };
      const names = session.parent && [session.agent ?? ""];
      const { block, halt } = await fire(session, session.parent ? "SubagentStop" : "Stop", { names, fields, signal });
      if (!block || halt || signal.aborted) return;
      state(session).stopRefused = true;
      return { open: `a Stop hook objects (${clip(block, 200)})`, resume: `A Stop hook says:\n${block}` };
    },
    async compaction({ session }) {
      const occasion = { names: ["auto", "manual"], fields: { trigger: "auto", custom_instructions: "" } };
      for (const event of ["PreCompact", "PostCompact"] as const) await fire(session, event, occasion);
      if (session.parent) return;
      return {
        context: (await fire(session, "SessionStart", { names: ["compact"], fields: { source: "compact" } })).context,
      };
    },
    settled({ session, outcome }) {
      if (!session.parent && outcome.status !== "aborted")
        notify(session, "idle_prompt", "The agent is waiting for your input");
    },
    asking: ({ session, kind, text }) =>
      notify(session, kind === "permission" ? "permission_prompt" : "elicitation_dialog", text),
    abort: ({ session }) => runner.abort(session),
    deleted: ({ session }) => end(session, "clear"),
  };
  return {
    hooks: [hook],
    dispose: async () => void (await Promise.all([...started].map((session) => end(session, "other")))),
  };
}
