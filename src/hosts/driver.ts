import type { Usage } from "../core/events.ts";
import type { Agent, Finding } from "../core/feature.ts";
import type { Survey } from "../core/host.ts";
import type { ModelRef } from "../core/session.ts";

/** A mistake in how a command was called, as opposed to a failure of the work. */
export class UsageError extends Error {}

export interface PermissionPrompt {
  /** The host's name for what is asked. */
  action: string;
  resources: string[];
  isEdit: boolean;
}

export interface LaunchOptions {
  directory: string;
  /** A running server to use instead of starting one. */
  attach?: string;
  port?: number;
  /** The host's environment, if it is not this process's. */
  env?: NodeJS.ProcessEnv;
  /** The agent for a prompt that names none. */
  defaultAgent?: string;
  /** With either, a host that has a mode for writing in the project starts in it. */
  allow?: "edits" | "all";
  /** In dollars. A host that does not tell Belay its costs keeps to this itself, or refuses it. */
  maxCost?: number;
  /** Answers a permission prompt of the session or one of its descendants. */
  approve(prompt: PermissionPrompt): boolean;
  /** The host's own turn is over. Belay may still continue it. */
  onTurnEnd(error?: string): void;
  /** The host has taken up the first prompt, if it reports that. */
  onTurnStart?(): void;
  /** The host is gone, or will do no more. */
  onLost(reason: string): void;
}

/** Who does the work. */
export interface Worker {
  agent?: string;
  model?: ModelRef;
}

export interface Spending {
  usage: Usage;
  replies: number;
}

export interface InstallOptions {
  /** Asked only by a host that runs no hook before the user trusts it. */
  trustHooks(): Promise<boolean>;
  disableIncumbent?: boolean;
}

/** A headless host with one session open in it. */
export interface Connection {
  /** Creates the session, or opens the one with this id, and gives its id. */
  open(session: { id?: string; title: string } & Worker): Promise<string>;
  /** Sends a message, or runs the slash command that it names. */
  prompt(prompt: { text: string } & Worker): Promise<void>;
  abort(): Promise<void>;
  close(): Promise<void>;
  /** After `close`, the totals of a host that tells Belay's hooks less than it tells its caller. */
  spent?(): Spending | undefined;
}

export interface Preview {
  /** What an install would do, a line for each step. */
  changes: string[];
  /** The file in which oh-my-openagent is switched on. */
  incumbent?: string;
}

export interface CheckupOptions {
  directory: string;
  /** Whether to start the host, to see that it loads Belay. */
  load: boolean;
  /** The agents that Belay would offer. */
  agents: Agent[];
}

export interface Checkup {
  /** The host's config for the directory lists Belay. */
  listed: boolean;
  findings: Finding[];
  survey?: Survey;
}

/** A host as the command line sees it, from outside. */
export interface HostDriver {
  name: string;
  /** A model may be named without its provider. */
  bareModels?: boolean;
  /** Adds this copy of Belay to the host, and says what changed. */
  install(options: InstallOptions): Promise<string>;
  uninstall(): Promise<string>;
  /** Whether Belay is installed in it for this user. Like `preview`, it starts and changes nothing. */
  hasBelay(): boolean;
  preview(): Preview;
  doctor(options: CheckupOptions): Promise<Checkup>;
  launch(options: LaunchOptions): Promise<Connection>;
  /** Left out by a host whose models Belay does not choose. */
  survey?(options: Pick<LaunchOptions, "directory" | "attach">): Promise<Survey>;
}
