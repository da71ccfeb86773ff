import type { Belay } from "./belay.ts";
import type { Json } from "./config/jsonc.ts";
import type { Settings, Shape } from "./config/schema.ts";
import type { Handlers } from "./events.ts";
import type { Survey } from "./host.ts";
import type { Project } from "./project.ts";
import type { ModelRef, Session } from "./session.ts";
import type { Tool } from "./tools/tool.ts";
import type { Trustable } from "./trust.ts";

/** Event handlers that `disabled_hooks` switches off together. */
export interface Hook extends Handlers {
  name: string;
  /** How long each handler may take; 30 s unless set. */
  timeoutMs?: number;
  /** Variables to set for the model's shell commands. */
  shellEnv?: Record<string, string>;
}

/** `failed` marks a notice that says why the command did nothing. */
export type CommandResult = { prompt: string } | { notice: string; failed?: boolean };

export interface Command {
  name: string;
  description: string;
  /** The agent that answers the command's prompt. */
  agent?: string;
  /** Gives a prompt for the model, or a notice for the user that starts no turn. */
  run(session: Session, args: string): Promise<CommandResult>;
}

/** What an agent may change: anything, only plans, or nothing. */
export type Access = "write" | "plan" | "read";

/** A rule for the host. The actions are `edit`, `bash`, `task` and other tools' names; the last match wins. */
export interface PermissionRule {
  action: string;
  pattern: string;
  effect: "allow" | "ask" | "deny";
}

export interface Agent {
  name: string;
  description: string;
  mode: "primary" | "subagent" | "all";
  prompt: string;
  /** What to add to the prompt on this model. */
  guidance?(model: ModelRef): string;
  /** "write" unless set. */
  access?: Access;
  permissions?: PermissionRule[];
  /** The names of the skills that it starts with. */
  skills?: string[];
  model?: ModelRef;
  color?: string;
}

export type AgentChanges = Partial<Agent> & { name: string };

/** The agents as the user's settings leave them. */
export interface Team {
  agents: Agent[];
  /** Changes to agents that only the host knows. One with a prompt is created if the host lacks it. */
  hostAgents: AgentChanges[];
  disabled: string[];
  /** The primary agents in order. New sessions start with the first, unless the user chose another. */
  order: string[];
}

export interface FeatureParts {
  hooks?: Hook[];
  tools?: Tool[];
  commands?: Command[];
  agents?: Agent[];
  /** Makes the team from the agents of all features. Only one feature does. */
  team?(offered: Agent[]): Team;
  /** Rewords a tool's description, the host's own too. The same text must always give the same result. */
  describeTool?(name: string, description: string): string;
  /** The same for a part of the system prompt. */
  rewordSystem?(text: string): string;
  dispose?(): Promise<void> | void;
}

export type Tone = "plain" | "strong" | "muted" | "good" | "bad" | "busy";

/** One line for a terminal, as runs of printable text. */
export type Line = [text: string, tone: Tone][];

/** A place in a host's terminal interface, which runs in another process than the hooks. */
export interface Screen {
  width: number;
  /** Aborts when the user leaves the session. */
  closed: AbortSignal;
  draw(lines: Line[]): void;
  notice(text: string): void;
}

/** Something that `belay doctor` found wrong, and what to do about it. */
export interface Finding {
  problem: string;
  fix: string;
  /** Belay works all the same. */
  warning?: boolean;
}

/** One capability of Belay. */
export interface Feature<S extends Shape = Shape> {
  name: string;
  /** A worker that another host started runs without it (`false`), or with it whatever the config says (`true`). */
  inWorker?: boolean;
  /** Its top-level config keys. */
  config?: S;
  /** Keys, dotted if nested and with `*` for any name, that a project's config sets only after `belay trust`. */
  needsTrust?: string[];
  /** Keys of limits that a project's config may lower, but raise only after `belay trust`. */
  needsTrustToRaise?: string[];
  /** Rewrites, in place, settings that the incumbent spells another way. */
  fromIncumbent?(settings: Json): void;
  /** What else in the repository it would run, for `belay trust` to show and approve. Broken files go to `report`. */
  trustables?(project: Project, report?: (problem: string) => void): Promise<Trustable[]>;
  /** Its checks for `belay doctor`, which start nothing. `survey` is what the host offered in the load test. */
  doctor?(project: Project, survey?: Survey): Promise<Finding[]>;
  /** Keeps a view of a session on the screen until that is closed. */
  sidebar?(project: Project, sessionId: string, screen: Screen): Promise<void>;
  /** Runs at start-up, so it loads nothing that the first request does not need. */
  setup(belay: Belay, settings: Settings<S>): FeatureParts;
}

export const defineFeature = <S extends Shape>(feature: Feature<S>): Feature => feature as Feature;
