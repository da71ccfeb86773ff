import { join } from "node:path";
import manifest from "../../../../package.json" with { type: "json" };
import { stateFolder } from "../../../core/system/paths.ts";

/** Each version of Belay has its own daemon, so two versions never have to understand each other. */
export const socketPath = (): string => join(stateFolder(), "lsp", `${manifest.version}.sock`);

/** How to run one server for one workspace root. Clients that send the same one share a process. */
export interface Launch {
  id: string;
  root: string;
  command: string[];
  env: Record<string, string>;
  extensions: string[];
  /** Files whose change the server must hear of, besides its sources. */
  markers: string[];
  /** Sent as the initialization options, and as the answer when the server asks for its settings. */
  initialization: Record<string, unknown>;
}

interface Files {
  /** The file that the job is about. */
  file: string;
  /** Files that the server must have open besides. */
  others?: string[];
  /** Texts that stand in for the files on disk during this job. */
  texts?: Record<string, string>;
  /** An earlier report on these very texts will do, if no other file has changed since. */
  mayRecall?: boolean;
}

export type Task = Files & ({ kind: "warm" | "diagnose" } | { kind: "request"; method: string; params: object });

export type Job = Task & {
  launch: Launch;
  /** The client's environment, for a server that has to be started. */
  env: NodeJS.ProcessEnv;
  idleMs: number;
  timeoutMs: number;
};

/** A connection carries one of these as a line of JSON. The daemon sends an empty line at once, and then a `Reply`. */
export type Request = { kind: "status" } | Job;

export type Reply = { result: unknown } | { error: string };

export interface Running {
  id: string;
  root: string;
  pid?: number;
}
