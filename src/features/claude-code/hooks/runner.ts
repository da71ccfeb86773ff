import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Belay } from "../../../core/belay.ts";
import type { Json } from "../../../core/config/jsonc.ts";
import { perSession, type Session } from "../../../core/session.ts";
import { paragraphs } from "../../../core/util/text.ts";
import { type Handler, type HookEvent, hookFiles, matches } from "./definitions.ts";
import { type Answer, runHandler } from "./run.ts";
import { satisfies, type ToolUse } from "./tool-use.ts";

const WITH_TRANSCRIPT: HookEvent[] = ["Stop", "SubagentStop", "PreCompact", "SessionEnd"];

export interface Occasion {
  /** What matchers are compared with. Without it, every matcher passes. */
  names?: string[];
  use?: ToolUse;
  fields?: Json;
  signal?: AbortSignal;
}

export type Verdict = Pick<Answer, "block" | "halt" | "context" | "updatedInput">;

/** Runs the hooks that match an event, side by side, and merges their answers. */
export class HookRunner {
  /** The trusted handlers of each main session. */
  private readonly loaded = new WeakMap<Session, Handler[]>();
  private readonly running = perSession(() => ({ controller: new AbortController() }));

  constructor(private readonly belay: Belay) {}

  /** Reads the files again, and checks that they are still trusted. */
  reload(session: Session): void {
    this.loaded.delete(session.root);
  }

  abort(session: Session): void {
    this.running(session).controller.abort();
    this.running(session).controller = new AbortController();
  }

  has(session: Session, event: HookEvent): boolean {
    return this.handlers(session).some((handler) => handler.event === event);
  }

  async fire(session: Session, event: HookEvent, occasion: Occasion): Promise<Verdict> {
    const handlers = await this.matching(session, event, occasion);
    if (!handlers.length) return {};
    const transcript = WITH_TRANSCRIPT.includes(event) ? await this.writeTranscript(session) : undefined;
    const payload = {
      session_id: session.root.id,
      transcript_path: transcript?.file ?? "",
      cwd: this.belay.directory,
      permission_mode: "default",
      hook_event_name: event,
      ...(session.parent && {
        agent_id: session.id,
        agent_type: session.agent,
        agent_transcript_path: transcript?.file,
      }),
      ...occasion.fields,
    };
    const signal = occasion.signal ?? this.running(session).controller.signal;
    const runs = handlers.map(async (handler) => {
      const answer = await runHandler(handler, payload, this.belay.directory, handler.async ? undefined : signal);
      if (answer.failure) this.belay.warn(answer.failure, session);
      if (answer.notice) this.belay.notify(session, answer.notice);
      return answer;
    });
    void Promise.allSettled(runs).then(transcript?.remove);
    const answers = await Promise.all(runs.filter((_, index) => !handlers[index]?.async));
    const all = (key: "block" | "halt" | "context"): string | undefined =>
      paragraphs(...answers.map((answer) => answer[key])) || undefined;
    const { updatedInput } = answers.findLast((answer) => answer.updatedInput) ?? {};
    return { block: all("block"), halt: all("halt"), context: all("context"), updatedInput };
  }

  private async matching(session: Session, event: HookEvent, { names, use }: Occasion): Promise<Handler[]> {
    // The same command in two files runs once.
    const chosen = new Map<string, Handler>();
    for (const handler of this.handlers(session)) {
      if (handler.event !== event || (names && !matches(handler.matcher, names))) continue;
      if (handler.if && !(use && (await satisfies(handler.if, use, this.belay.root)))) continue;
      chosen.set(JSON.stringify([handler.command, handler.args, handler.env.CLAUDE_PLUGIN_ROOT]), handler);
    }
    return [...chosen.values()];
  }

  private handlers(session: Session): Handler[] {
    const handlers = this.loaded.get(session.root) ?? this.load(session);
    this.loaded.set(session.root, handlers);
    return handlers;
  }

  private load(session: Session): Handler[] {
    const { belay } = this;
    const files = hookFiles(belay, (problem) => belay.warn(problem, session)) //
      .filter(({ kind }) => !belay.host.can.loads?.places.includes(kind));
    for (const { unsupported } of files) if (unsupported) belay.warn(unsupported, session);
    const waiting = files.filter(({ trustable }) => trustable && !belay.trust.allows(trustable));
    if (waiting.length) {
      const names = waiting.map(({ trustable }) => trustable?.file).join(" and ");
      belay.warn(`The hooks in ${names} do not run until you approve them with \`belay trust\`.`, session);
    }
    return files.flatMap((file) => (waiting.includes(file) ? [] : file.handlers));
  }

  /** The session's messages, in the shape of Claude Code's transcript. */
  private async writeTranscript(session: Session): Promise<{ file: string; remove(): void }> {
    const messages = await this.belay.host.transcript(session.id).catch(() => []);
    const folder = mkdtempSync(join(tmpdir(), "belay-transcript-"));
    const file = join(folder, "transcript.jsonl");
    const entries = messages.map(({ role, text }) => ({
      type: role,
      message: { role, content: [{ type: "text", text }] },
    }));
    writeFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    return { file, remove: () => rmSync(folder, { recursive: true, force: true }) };
  }
}
