import { sep } from "node:path";
import { type Outcome, totalTokens, type Usage } from "../../core/events.ts";
import type { Project } from "../../core/project.ts";
import type { JournalEntry, JournalTypes } from "../../core/store/journal.ts";
import { isAlive } from "../../core/system/owner.ts";
import { groupBy } from "../../core/util/group-by.ts";
import type { FileChange } from "./changes.ts";
import { Runs } from "./runs.ts";

export interface AgentSummary {
  id: string;
  parent?: string;
  title: string;
  name: string;
  model?: string;
  /** `lost` is work whose process ended without a word. */
  state: "working" | "lost" | Outcome["status"];
  /** What it is doing, or why it rests. */
  action: string;
  /** The prompts that wait for the user, by id. */
  asks: Map<string, string>;
  /** The times when it was at work. */
  stretches: { from: number; to: number }[];
  toolCalls: number;
}

export interface Spending extends Usage {
  agent: string;
  model: string;
  requests: number;
}

export interface Decision {
  at: number;
  sessionId: string;
  agent: string;
  kind: "continued" | "notice" | Outcome["status"];
  text: string;
}

const NO_USAGE = { input: 0, output: 0, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0, requests: 0 };
const THINKING = "thinking";

/** What the journal says of one tree of agents. The sidebar, `belay status` and `belay report` all show this. */
export class Summary {
  readonly agents = new Map<string, AgentSummary>();
  readonly total = { ...NO_USAGE };
  readonly spending = new Map<string, Spending>();
  /** Each check's results, oldest first, by command. */
  readonly checks = new Map<string, JournalTypes["check"][]>();
  readonly modelChoices = new Map<string, JournalTypes["route"]>();
  readonly injected = new Map<string, { source: string; times: number; characters: number }>();
  readonly decisions: Decision[] = [];
  readonly changes = new Map<string, FileChange>();
  omittedChanges = 0;
  /** The limits for the latest prompt, and how much of them is used. */
  budget?: JournalTypes["budget"] & { cost: number; tokens: number };
  /** The check that is running. */
  checking?: string;
  /** Whether a later prompt's work changed files, so that the checks' results no longer hold. */
  changedSinceChecks = false;
  private promptedSinceChecks = false;
  private seenSeq = 0;

  constructor(
    readonly project: Project,
    readonly sessionId: string,
  ) {}

  get main(): AgentSummary | undefined {
    return this.agents.get(this.sessionId);
  }

  /** The time that the main agent has spent at work, without the pauses between prompts. */
  get durationMs(): number {
    const { stretches = [], state } = this.main ?? {};
    const sinceLastEntry = state === "working" ? Date.now() - (stretches.at(-1)?.to ?? 0) : 0;
    return stretches.reduce((total, { from, to }) => total + to - from, sinceLastEntry);
  }

  /** Takes in what is new in the journal, and gives it. */
  refresh(): JournalEntry[] {
    const entries = this.project.journal.read(this.sessionId, this.seenSeq);
    for (const entry of entries) this.add(entry);
    this.seenSeq = entries.at(-1)?.seq ?? this.seenSeq;
    const run = this.main?.state === "working" && new Runs(this.project).get(this.sessionId);
    if (run && !isAlive(run.owner)) this.lose();
    return entries;
  }

  /** The agents in the order of their tree, each with its depth. */
  tree(): { agent: AgentSummary; depth: number }[] {
    const others = [...this.agents.values()].filter(({ id }) => id !== this.sessionId);
    const children = groupBy(others, ({ parent }) => (parent && this.agents.has(parent) ? parent : this.sessionId));
    const from = (agent: AgentSummary, depth: number): { agent: AgentSummary; depth: number }[] => [
      { agent, depth },
      ...(children.get(agent.id) ?? []).flatMap((child) => from(child, depth + 1)),
    ];
    return this.main ? from(this.main, 0) : [];
  }

  private add({ at, session, type, data }: JournalEntry): void {
    if (type === "prompt" || type === "continued") this.begin(session, at, type === "prompt");
    // A choice of model comes before the prompt that it is for.
    if (type === "route") this.choose(data);
    const agent = this.agents.get(session);
    if (!agent) return;
    const now = (action: string): void => {
      if (agent.state === "working") agent.action = action;
    };
    const decide = (kind: Decision["kind"], text: string): number =>
      this.decisions.push({ at, sessionId: session, agent: agent.name, kind, text });
    for (const each of [agent, this.main]) {
      if (each?.state === "working") Object.assign(each.stretches.at(-1) ?? {}, { to: at });
    }

    switch (type) {
      case "prompt":
        this.promptedSinceChecks ||= session === this.sessionId;
        Object.assign(agent, { name: data.agent ?? agent.name, model: data.model ?? agent.model });
        break;
      case "agent":
        // A new process has the session, so whatever the last one left running is gone.
        if (session === this.sessionId) this.lose(agent);
        // Its prompt may have been read while the last process still counted as the owner.
        if (agent.state === "lost") this.begin(session, at, false);
        Object.assign(agent, { parent: data.parent, title: agent.title || data.title });
        break;
      case "tool":
        agent.toolCalls++;
        now(`${data.name} ${data.summary.replaceAll(this.project.root + sep, "")}`.trim());
        break;
      case "usage":
        Object.assign(agent, { name: data.agent ?? agent.name, model: data.model ?? agent.model });
        this.spend(agent, data);
        now(this.checking && session === this.sessionId ? agent.action : THINKING);
        break;
      case "budget":
        this.budget = { ...data, cost: 0, tokens: 0 };
        break;
      case "fallback":
        agent.model = data.to;
        this.choose({ agent: agent.name, model: data.to, why: `Fallback from ${data.from}: ${data.why}` });
        break;
      case "waiting":
        now("waiting for its agents");
        break;
      case "asking":
        agent.asks.set(data.id, `${data.kind === "permission" ? "needs approval" : "asks"}: ${data.text}`);
        break;
      case "answered":
        agent.asks.delete(data.id);
        break;
      case "checking":
        this.checking = data.command;
        now(`checking ${data.command}`);
        break;
      case "check":
        Object.assign(this, { checking: undefined, promptedSinceChecks: false, changedSinceChecks: false });
        if (!this.checks.get(data.command)?.push(data)) this.checks.set(data.command, [data]);
        now(THINKING);
        break;
      case "context":
        this.inject(data.source, data.characters);
        break;
      case "continued":
        this.inject("continuations and results", data.characters);
        decide("continued", data.reasons.join("; "));
        break;
      case "notice":
        decide("notice", data.text);
        break;
      case "changes":
        for (const file of data.files) this.changes.set(file.path, file);
        for (const path of data.restored) this.changes.delete(path);
        this.changedSinceChecks ||= this.promptedSinceChecks;
        this.omittedChanges += data.omitted;
        break;
      case "settled":
        this.rest(agent, data.status, data.reason);
        if (session === this.sessionId || data.status !== "done") decide(data.status, data.reason);
    }
  }

  private begin(id: string, at: number, isPrompt: boolean): void {
    const fresh = { id, title: "", name: "agent", asks: new Map(), stretches: [], toolCalls: 0 };
    const agent: AgentSummary = this.agents.get(id) ?? { ...fresh, state: "done", action: "" };
    if (isPrompt || agent.state !== "working") agent.stretches.push({ from: at, to: at });
    this.agents.set(id, Object.assign(agent, { state: "working", action: THINKING }));
  }

  private rest(agent: AgentSummary, state: AgentSummary["state"], action: string): void {
    Object.assign(agent, { state, action }).asks.clear();
    if (agent.id === this.sessionId) this.checking = undefined;
  }

  private lose(except?: AgentSummary): void {
    for (const agent of this.agents.values()) {
      if (agent.state === "working" && agent !== except) this.rest(agent, "lost", "Its process ended.");
    }
  }

  private spend({ name: agent, model = "unknown" }: AgentSummary, usage: Usage): void {
    const row = this.spending.get(`${agent} ${model}`) ?? { agent, model, ...NO_USAGE };
    this.spending.set(`${agent} ${model}`, row);
    if (this.budget) {
      this.budget.cost += usage.cost;
      this.budget.tokens += totalTokens(usage);
    }
    for (const key of Object.keys(NO_USAGE) as (keyof typeof NO_USAGE)[]) {
      for (const sum of [row, this.total]) sum[key] += key === "requests" ? 1 : usage[key];
    }
  }

  private choose(choice: JournalTypes["route"]): void {
    this.modelChoices.set(`${choice.agent} ${choice.model} ${choice.why}`, choice);
  }

  private inject(source: string, added: number): void {
    const { times = 0, characters = 0 } = this.injected.get(source) ?? {};
    this.injected.set(source, { source, times: times + 1, characters: characters + added });
  }
}
