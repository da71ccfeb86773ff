import type { Survey } from "../../core/host.ts";
import type { PermissionPrompt, Worker } from "../driver.ts";

/** What a server's event means to a headless run. */
export type Notice = { sessionId: string } & (
  | { type: "request" }
  | { type: "turnEnd"; error?: string }
  | { type: "permission"; prompt: PermissionPrompt; answer(allow: boolean): Promise<unknown> }
  | { type: "question"; dismiss(): Promise<unknown> }
);

/** One version's HTTP API, as far as a headless run needs it. */
export interface Remote<Event = never> {
  eventPath: string;
  interpret(event: Event): Notice | undefined;
  create(title: string): Promise<string>;
  parentOf(sessionId: string): Promise<string | undefined>;
  survey(): Promise<Survey>;
  agentNames(): Promise<string[]>;
  prompt(sessionId: string, prompt: { text: string } & Worker): Promise<unknown>;
  commandNames(): Promise<string[]>;
  /** May resolve only when the command's turn has ended. */
  command(sessionId: string, command: { name: string; args: string } & Worker): Promise<unknown>;
  abort(sessionId: string): Promise<unknown>;
}
