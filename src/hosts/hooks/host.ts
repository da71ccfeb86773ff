import { Belay } from "../../core/belay.ts";
import type { Feature } from "../../core/feature.ts";
import type { Capabilities, Host, HostAgent, TranscriptMessage } from "../../core/host.ts";
import { perSession, type Session } from "../../core/session.ts";
import type { Dialect, Rules } from "./dialect.ts";
import type { Transcript } from "./transcript.ts";

/** The agent that a session counts as while the host is in its plan mode. */
export const PLAN_MODE = "plan";

/** A host that Belay can only answer, never call. What Belay has to say waits here for the next hook. */
export class HookHost implements Host {
  readonly can: Capabilities;
  readonly belay: Belay;
  readonly rules: Rules;
  readonly outbox = perSession(() => ({ messages: [] as string[], notices: [] as string[], aborted: false }));
  readonly transcripts = new Map<string, Transcript>();

  constructor(
    readonly dialect: Dialect,
    directory: string,
    features: Feature[],
  ) {
    this.can = dialect.can;
    this.belay = new Belay(directory, features, this);
    this.rules = dialect.rules(this.belay);
  }

  async send(session: Session, text: string): Promise<void> {
    this.outbox(session).messages.push(text);
  }

  async notify(session: Session, text: string): Promise<void> {
    this.outbox(session).notices.push(text);
  }

  takeNotices(session: Session): string {
    return this.outbox(session).notices.splice(0).join("\n");
  }

  /** Takes effect at the session's next tool call. */
  async abort(session: Session): Promise<void> {
    this.outbox(session).aborted = true;
  }

  /** Hooks see nothing of a reply as it streams, so silence is no sign of a stall. */
  async working(session: Session): Promise<void> {
    await this.belay.gate.working(session);
    session.silence.excuse();
  }

  async createChild(): Promise<never> {
    throw new Error("Only the host starts sub-agents here. Use its own tool for that.");
  }

  prompt(): Promise<never> {
    return this.createChild();
  }

  async transcript(sessionId: string): Promise<TranscriptMessage[]> {
    return (this.transcripts.get(sessionId)?.all() ?? []).flatMap(({ message }) => message ?? []);
  }

  async agents(): Promise<HostAgent[]> {
    const own = this.belay.kit.agents.map(({ name, description, mode }) => ({
      name,
      description,
      mode,
      canEdit: true,
    }));
    return [...own, { name: PLAN_MODE, mode: "primary", canEdit: false }];
  }

  sandbox(): string[] {
    if (!this.rules.sandbox) throw new Error("Only the host's own shell tool runs commands here.");
    return this.rules.sandbox();
  }
}
