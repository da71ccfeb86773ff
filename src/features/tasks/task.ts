import type { Outcome } from "../../core/events.ts";
import type { Project } from "../../core/project.ts";
import type { ModelRef } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import type { Owner } from "../../core/system/owner.ts";
import type { Worker } from "../workers/index.ts";

/** Tasks that another feature runs and reports on, of which only `limit` work at once. */
export interface Group {
  id: string;
  limit: number;
}

/** A child session, and its work on the latest prompt that it was given. */
export interface Task {
  /** The child session's id. */
  id: string;
  parentId: string;
  description: string;
  agent: string;
  category?: string;
  group?: Group;
  /** The other host that does the work, if any. */
  worker?: Worker;
  /** The model that ran last. */
  model?: ModelRef;
  status: "queued" | "running" | Outcome["status"];
  reason: string;
  reply: string;
  /** What became of its work, if it had a worktree. */
  merge?: string;
  /** How many prompts it has had, if more than one. It tells one report from the next. */
  prompts?: number;
  /** The files that it changed with an editing tool, from the root of its tree. */
  edited?: string[];
  toolCalls: number;
  tokens: number;
  cost: number;
  startedAt: number;
  endedAt?: number;
  /** The process that supervises it. */
  owner: Owner;
  /** The mail that reports its end. */
  mailId?: string;
}

export const isOpen = ({ status }: Task): boolean => status === "queued" || status === "running";

/** Every task, listed by the id of its parent. Any process may read them. */
export const taskRecords = (project: Project): Records<Task> => project.store.records("task", { passing: true });
