import { Asks } from "./asks.ts";
import { describeProblem } from "./config/config.ts";
import { contextOf } from "./context.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { RequestSettings, Usage } from "./events.ts";
import type { Command, CommandResult, Feature } from "./feature.ts";
import { Gate } from "./gate/gate.ts";
import { isOwnMessage } from "./gate/marking.ts";
import type { Host } from "./host.ts";
import { Kit } from "./kit.ts";
import { Project } from "./project.ts";
import { type ModelRef, modelName, Session } from "./session.ts";
import { Store } from "./store/store.ts";
import { log } from "./system/log.ts";
import { stateFolder } from "./system/paths.ts";
import { Calls } from "./tools/calls.ts";
import { messageOf } from "./util/text.ts";

/** A guard turned the user's prompt down, and the user has been told why. */
export class PromptRefused extends Error {}

/**
 * Belay inside a host, for one directory. An adapter registers the `kit`, reports events to `calls`, `gate`, `asks`
 * and the `on…` methods, and applies the answers.
 */
export class Belay extends Project {
  readonly dispatcher = new Dispatcher();
  readonly gate: Gate;
  readonly calls = new Calls(this);
  readonly asks = new Asks(this);
  readonly kit: Kit;
  readonly sessions = new Map<string, Session>();
  /** Faults in the set-up that the user has not been told of yet. */
  readonly warnings = this.config.problems.map(describeProblem);
  private readonly warned = new Set<string>();
  private stopListening?: () => void;

  constructor(
    directory: string,
    features: Feature[],
    readonly host: Host,
  ) {
    super(directory, features, new Store(stateFolder(), (fault) => this.storeFailed(fault)));
    this.gate = new Gate(this, host, this.dispatcher);
    this.kit = new Kit(this);
    this.dispatcher.hooks.push(...this.kit.hooks);
  }

  /** The session with this id. An adapter names the parent the first time that it meets a child. */
  session(id: string, parent?: Session): Session {
    const session = this.sessions.get(id) ?? new Session(id, parent);
    this.sessions.set(id, session);
    return session;
  }

  /** False while the session's agent only reads or plans. */
  async canEdit(session: Session): Promise<boolean> {
    const access = this.kit.agents.find(({ name }) => name === session.agent)?.access ?? "write";
    if (access !== "write") return false;
    return (await this.host.agents()).find(({ name }) => name === session.agent)?.canEdit ?? true;
  }

  /** Tells the user something now. */
  notify(session: Session, text: string): void {
    this.journal.add(session, "notice", { text });
    this.host.notify(session.root, text).catch((error) => log("Cannot notify", error));
  }

  /** Tells the user about a fault in their set-up, once. Without a session, that happens at the next prompt. */
  warn(text: string, session?: Session): void {
    if (!session) this.warnings.push(text);
    if (!session || this.warned.has(text)) return;
    this.warned.add(text);
    log(text);
    this.notify(session, text);
  }

  /** Runs a slash command, and shows its notice if that is all that it gives. */
  async onCommand(session: Session, command: Command, args: string): Promise<CommandResult> {
    const result = await command.run(session, args).catch((error) => ({ notice: messageOf(error), failed: true }));
    if ("notice" in result) {
      this.notify(session, result.notice);
      this.journal.add(session, "command", { name: command.name, ...result });
    }
    return result;
  }

  /** Sets the `model` that a main session's prompt goes to. An adapter calls this before `onPrompt`. */
  async onRoute(session: Session, text: string, named?: ModelRef): Promise<void> {
    for await (const { model } of this.dispatcher.decisions("route", { session, text, named })) {
      session.model = model ?? session.model;
    }
  }

  async onTune(session: Session): Promise<RequestSettings> {
    const decisions = await this.dispatcher.emit("tune", { session });
    return Object.assign({}, ...decisions.map(({ settings }) => settings));
  }

  /** Gives the context to store with a prompt, or throws `PromptRefused`. */
  async onPrompt(session: Session, text: string): Promise<string | undefined> {
    if (isOwnMessage(text)) return undefined;
    for await (const { deny } of this.dispatcher.decisions("beforePrompt", { session, text })) {
      if (!deny) continue;
      this.notify(session, deny);
      this.gate.promptRefused(session);
      if (!this.gate.isActive(session))
        this.journal.add(session, "settled", { status: "refused", reason: deny, reply: "" });
      throw new PromptRefused(deny);
    }
    this.listenForMail();
    const takeMail = this.gate.prompted(session);
    this.journal.add(session, "prompt", attribution(session));
    for (const warning of this.warnings.splice(0)) this.warn(warning, session);
    const decisions = await this.dispatcher.emit("prompt", { session, text });
    return contextOf(this.journal, session, decisions, await takeMail());
  }

  /** Gives the context that must follow the summary. */
  async onCompaction(session: Session): Promise<string | undefined> {
    await this.gate.compacting(session);
    return contextOf(this.journal, session, await this.dispatcher.emit("compaction", { session }));
  }

  async onUsage(session: Session, usage: Usage): Promise<void> {
    this.journal.add(session, "usage", { ...usage, ...attribution(session) });
    await this.dispatcher.emit("usage", { session, usage });
  }

  async onDeleted(session: Session): Promise<void> {
    await this.gate.turnEnded(session, { kind: "aborted" });
    await this.dispatcher.emit("deleted", { session });
    this.inbox.empty(session.id);
    session.parent?.children.delete(session);
    this.sessions.delete(session.id);
  }

  async dispose(): Promise<void> {
    this.stopListening?.();
    const sessions = [...this.sessions.values()];
    await Promise.allSettled(sessions.map((session) => this.gate.turnEnded(session, { kind: "aborted" })));
    await this.kit.dispose();
    this.store.close();
  }

  private listenForMail(): void {
    this.stopListening ??= this.store.listen("inbox", () => {
      for (const session of this.sessions.values()) this.gate.review(session);
    });
  }

  private storeFailed(fault: string): void {
    const sessions = [...this.sessions.values()];
    // `belay run` waits for a verdict in the store.
    if (sessions.some(({ id }) => this.runOwner(id))) this.store.ring("fault");
    const working = sessions.find((session) => this.gate.isActive(session));
    const advice = "Until that is put right, goals, tasks and results last only as long as this host runs.";
    this.warn(`${fault.replace(/\.?$/, ".")} ${advice}`, working);
  }
}

const attribution = ({ agent, model }: Session): { agent?: string; model?: string } => ({
  agent,
  model: model && modelName(model),
});
