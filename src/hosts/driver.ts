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
  /** Answers a permission prompt of the session or one of its descendants. */
  approve(prompt: PermissionPrompt): boolean;
  /** The host's own turn is over. Belay may still continue it. */
  onTurnEnd(error?: string): void;
  /** The host is gone. */
  onLost(reason: string): void;
}

/** A headless host with one session open in it. */
export interface Connection {
  /** Creates the session, or opens the one with this id, and gives its id. */
  open(session: { id?: string; title: string }): Promise<string>;
  /** Sends a message, or runs the slash command that it names. */
  prompt(prompt: { text: string; agent?: string; model?: ModelRef }): Promise<void>;
  abort(): Promise<void>;
  close(): Promise<void>;
}

/** A host as the command line sees it, from outside. */
export interface HostDriver {
  name: string;
  /** Adds this copy of Belay to the host, and says what changed. */
  install(): Promise<string>;
  launch(options: LaunchOptions): Promise<Connection>;
}
