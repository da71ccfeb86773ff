import { Asks } from "./asks.ts";
import { Changes } from "./changes.ts";
import { describeProblem } from "./config/config.ts";
import { isObject } from "./config/jsonc.ts";
import { coreSettings } from "./config/schema.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { RequestSettings, ToolCall, Usage } from "./events.ts";
import type { Agent, Command, CommandResult, Feature, FeatureParts, Team } from "./feature.ts";
import { Gate } from "./gate/gate.ts";
import { isOwnMessage, markOwn } from "./gate/marking.ts";
import { handOffId } from "./hand-off.ts";
import type { Host } from "./host.ts";
import { Project } from "./project.ts";
import { type ModelRef, modelName, Session } from "./session.ts";
import { Store } from "./store/store.ts";
import { log } from "./system/log.ts";
import { stateFolder } from "./system/paths.ts";
import { clip, messageOf } from "./text.ts";
import { GATEWAY, gatewayTool } from "./tools/gateway.ts";
import { runTool } from "./tools/run.ts";
import type { PermissionRequest, Tool, ToolContext, ToolResult } from "./tools/tool.ts";

/** A guard turned the user's prompt down, and the user has been told why. */
export class PromptRefused extends Error {}

/** Belay inside a host, for one directory. An adapter reports events to the `on…` methods and applies the answers. */
export class Belay extends Project {
  readonly dispatcher = new Dispatcher();
  readonly changes = new Changes();
  readonly gate: Gate;
  readonly asks = new Asks(this);
  readonly sessions = new Map<string, Session>();
  /** The tools for the host to list. The rest are behind the gateway among them. */
  readonly tools: Tool[];
  readonly commands: Command[];
  readonly team: Team;
  readonly agents: Agent[];
  /** The names of all of Belay's tools, listed or not. */
  readonly toolNames: string[];
  readonly rareTools: Tool[];
  /** The host's own tools, too, are hidden when the config disables them. */
  readonly disabledTools: string[];
  private readonly parts: FeatureParts[] = [];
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
    const settings = this.config.read(coreSettings);
    this.disabledTools = settings.disabled_tools;
    const runs = ({ name, inWorker }: Feature): boolean =>
      (handOffId() ? inWorker : undefined) ?? !settings.disabled_features.includes(name);
    for (const feature of features.filter(runs)) {
      try {
        this.parts.push(feature.setup(this, this.config.read(feature.config ?? {})));
      } catch (error) {
        this.warn(`The ${feature.name} feature did not start: ${messageOf(error)}`);
      }
    }
    this.dispatcher.hooks.push(
      ...enabled(
        this.parts.flatMap((part) => part.hooks ?? []),
        settings.disabled_hooks,
      ),
    );
    this.commands = enabled(distinct(this.parts.flatMap((part) => part.commands ?? [])), settings.disabled_commands);
    const offered = distinct(this.parts.flatMap((part) => part.agents ?? []));
    const agents = enabled(offered, settings.disabled_agents);
    const team = this.parts.find((part) => part.team)?.team?.(offered);
    this.team = team ?? { agents, hostAgents: [], disabled: [], order: [] };
    this.agents = this.team.agents;
    const tools = enabled(
      this.parts.flatMap((part) => part.tools ?? []),
      settings.disabled_tools,
    );
    const rare = tools.filter((tool) => tool.summary && !settings.direct_tools.includes(tool.name));
    this.tools = tools.filter((tool) => !rare.includes(tool));
    if (rare.length) this.tools.push(gatewayTool(rare, (...call) => this.runBehindGateway(...call)));
    this.rareTools = rare;
    this.toolNames = [...this.tools, ...rare].map(({ name }) => name);
  }

  /** The session with this id. An adapter names the parent the first time that it meets a child. */
  session(id: string, parent?: Session): Session {
    const session = this.sessions.get(id) ?? new Session(id, parent);
    this.sessions.set(id, session);
    return session;
  }

  /** False while the session's agent only reads or plans. */
  async canEdit(session: Session): Promise<boolean> {
    const access = this.agents.find(({ name }) => name === session.agent)?.access ?? "write";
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

  get shellEnv(): Record<string, string> {
    return Object.assign({}, ...this.dispatcher.hooks.map((hook) => hook.shellEnv));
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

  /** A part of the system prompt as `model` should see it. */
  systemPrompt(session: Session, model: ModelRef, text: string): string {
    const { prompt = "", guidance } = this.agents.find(({ name }) => name === session.agent) ?? {};
    const guided =
      guidance && text.startsWith(prompt) ? `${prompt}\n\n${guidance(model)}${text.slice(prompt.length)}` : text;
    return this.parts.reduce((result, part) => part.rewordSystem?.(result) ?? result, guided);
  }

  toolDescription(name: string, description: string): string {
    return this.parts.reduce((result, part) => part.describeTool?.(name, result) ?? result, description);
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

  /** Runs one of Belay's tools. What it is about to do must pass the guards, and then the host's `permit`. */
  runTool(tool: Tool, args: unknown, context: ToolContext): Promise<ToolResult> {
    const permit = (request: PermissionRequest): Promise<void> =>
      this.onPermit(context.session, request).then(() => context.permit(request));
    return runTool(tool, args, { ...context, permit });
  }

  /** Throws, with the reason for the model, if a guard refuses what one of Belay's tools is about to do. */
  async onPermit(session: Session, request: PermissionRequest): Promise<void> {
    for await (const { deny } of this.dispatcher.decisions("permit", { session, request })) {
      if (deny) throw new Error(deny);
    }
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
    const context: string[] = [];
    this.journal.add(session, "prompt", attribution(session));
    for (const warning of this.warnings.splice(0)) this.warn(warning, session);
    for await (const decision of this.dispatcher.decisions("prompt", { session, text })) {
      context.push(...this.booked(session, decision));
    }
    return joined([...(await takeMail()), ...context]);
  }

  /** Throws, with the reason for the model, if a guard denies the call. */
  async onBeforeTool(session: Session, call: ToolCall): Promise<void> {
    if (call.name === GATEWAY) return;
    session.silence.toolStarted();
    if (this.disabledTools.includes(call.name)) throw new Error(`${call.name} is disabled.`);
    for await (const { deny, args, paths } of this.dispatcher.decisions("beforeTool", { session, call })) {
      if (deny) {
        await this.onToolFailed(session, call.id);
        throw new Error(deny);
      }
      Object.assign(call.args, args);
      call.paths = paths ?? call.paths;
    }
    noteToolUse(session);
    this.changes.watch(session, call);
    this.journal.add(session, "tool", { name: call.name, summary: clip(call.command ?? call.paths.join(" "), 200) });
  }

  async onToolFailed(session: Session, callId: string): Promise<void> {
    await this.dispatcher.emit("toolFailed", { session, callId });
  }

  /** Gives the result as the model should see it. */
  async onAfterTool(session: Session, call: ToolCall, output: string): Promise<string> {
    const result = await this.reviewResult(session, call, output);
    return result.context ? `${result.output}\n\n${result.context}` : result.output;
  }

  /** The same in two parts, for a host that lets a hook add to a result but not change it. */
  async reviewResult(session: Session, call: ToolCall, output: string): Promise<{ output: string; context?: string }> {
    if (call.name === GATEWAY) return { output };
    noteToolUse(session);
    const event = { session, call, output, changes: this.changes.collect(session, call.id) };
    const context: string[] = [];
    for await (const decision of this.dispatcher.decisions("afterTool", event)) {
      event.output = decision.output ?? event.output;
      context.push(...this.booked(session, decision));
    }
    await this.gate.stepping(session);
    session.silence.toolEnded();
    return { output: event.output, context: joined(context) };
  }

  /** Gives the context that must follow the summary. */
  async onCompaction(session: Session): Promise<string | undefined> {
    await this.gate.compacting(session);
    const context: string[] = [];
    for await (const decision of this.dispatcher.decisions("compaction", { session })) {
      context.push(...this.booked(session, decision));
    }
    return joined(context);
  }

  async onUsage(session: Session, usage: Usage): Promise<void> {
    this.journal.add(session, "usage", { ...usage, ...attribution(session) });
    await this.dispatcher.emit("usage", { session, usage });
  }

  async onDeleted(session: Session): Promise<void> {
    await this.gate.turnEnded(session, { kind: "aborted" });
    await this.dispatcher.emit("deleted", { session });
    this.inbox.withdraw(...this.inbox.waiting(session.id).map(({ id }) => id));
    session.parent?.children.delete(session);
    this.sessions.delete(session.id);
  }

  async dispose(): Promise<void> {
    this.stopListening?.();
    const sessions = [...this.sessions.values()];
    await Promise.allSettled(sessions.map((session) => this.gate.turnEnded(session, { kind: "aborted" })));
    await Promise.allSettled(this.parts.map(async (part) => part.dispose?.()));
    this.store.close();
  }

  /** Hooks see a call through the gateway under the tool's own name. */
  async runBehindGateway(tool: Tool, args: unknown, context: ToolContext): Promise<ToolResult> {
    const call: ToolCall = {
      id: context.callId,
      name: tool.name,
      kind: "other",
      args: isObject(args) ? args : {},
      paths: [],
    };
    await this.onBeforeTool(context.session, call);
    const result = await runTool(tool, args, context);
    const paths = result.diffs?.map(({ path }) => path) ?? [];
    return { ...result, output: await this.onAfterTool(context.session, { ...call, paths }, result.output) };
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

  private booked(session: Session, { source, context }: { source: string; context?: string }): string[] {
    if (!context) return [];
    this.journal.add(session, "context", { source, characters: context.length });
    return [context];
  }
}

const enabled = <Item extends { name: string }>(items: Item[], disabled: string[]): Item[] =>
  items.filter((item) => !disabled.includes(item.name));

/** Of two with one name, the earlier feature's stays. */
function distinct<Item extends { name: string }>(items: Item[]): Item[] {
  const names = new Set<string>();
  return items.filter(({ name }) => !names.has(name) && names.add(name));
}

const joined = (context: string[]): string | undefined => (context.length ? markOwn(context.join("\n\n")) : undefined);

const attribution = ({ agent, model }: Session): { agent?: string; model?: string } => ({
  agent,
  model: model && modelName(model),
});

function noteToolUse(session: Session): void {
  for (const member of session.lineage) member.lastToolAt = Date.now();
}
