import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { perSession, type Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";
import { clip } from "../../core/util/text.ts";
import { taskRecords } from "../tasks/index.ts";

declare module "../../core/store/journal.ts" {
  interface JournalTypes {
    /** A process meets a session for the first time. */
    agent: { parent?: string; title: string };
    /** The session's turn is over, and it waits for its children. */
    waiting: object;
  }
}

/** A main session, with the tree of agents beneath it. */
export interface Run {
  sessionId: string;
  /** The process that last worked on it. */
  owner: Owner;
  working: boolean;
}

/** The main sessions that Belay has seen, in the order of their last activity. */
export class Runs {
  private readonly records: Records<Run>;

  constructor(private readonly project: Project) {
    this.records = project.store.records("watched", { passing: true });
  }

  get(sessionId: string): Run | undefined {
    return this.records.get(sessionId);
  }

  latest(): Run | undefined {
    return this.records.list(this.project.root).at(-1);
  }

  /** Those at work now, in this project or everywhere. */
  working({ everywhere = false } = {}): Run[] {
    return this.records.list(everywhere ? undefined : this.project.root).filter(isWorking);
  }

  note(sessionId: string, working: boolean): void {
    this.project.store.transaction(() => {
      this.records.delete(sessionId);
      this.records.put(sessionId, this.project.root, { sessionId, owner: thisProcess(), working });
    });
    this.project.store.ring("journal");
  }
}

export const isWorking = (run?: Run): boolean => !!run?.working && isAlive(run.owner);

/** Records what the views need and the core does not: which sessions a project has, and who started whom. */
export function runLedger(belay: Belay): Hook {
  const runs = new Runs(belay);
  const state = perSession(() => ({ met: false, working: false }));
  function mark(session: Session, working: boolean): void {
    if (session.parent || state(session).working === working) return;
    state(session).working = working;
    runs.note(session.id, working);
  }
  return {
    name: "run-ledger",
    prompt({ session, text }) {
      mark(session, true);
      if (state(session).met) return;
      state(session).met = true;
      const title = (session.parent && taskRecords(belay).get(session.id)?.description) ?? clip(text, 200);
      belay.journal.add(session, "agent", { parent: session.parent?.id, title });
    },
    beforeRequest: ({ session }) => mark(session, true),
    waiting: ({ session }) => belay.journal.add(session, "waiting", {}),
    settled: ({ session }) => mark(session, false),
  };
}
