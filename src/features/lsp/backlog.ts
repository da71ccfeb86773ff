import { withinLimit } from "../../core/dispatcher.ts";
import type { FileChange } from "../../core/events.ts";
import { readText } from "../../core/system/files.ts";
import { messageOf } from "../../core/util/text.ts";
import type { Changed, Findings } from "./new-errors.ts";

interface Run {
  cancel: AbortController;
  done: Promise<void>;
  findings?: Findings;
}

/** Changes whose findings a session has not been given yet. They are checked together, against the oldest text. */
export class Backlog {
  private readonly before = new Map<string, string | undefined>();
  private run?: Run;

  constructor(private readonly check: (changed: Changed, signal: AbortSignal) => Promise<Findings>) {}

  get files(): string[] {
    return [...this.before.keys()];
  }

  /** Resolves when the check that is under way is over. */
  get done(): Promise<void> | undefined {
    return this.run?.done;
  }

  add(changes: FileChange[]): void {
    for (const { path, before } of changes) if (!this.before.has(path)) this.before.set(path, before);
    this.start();
  }

  /** The findings, if they are in by `deadline` and are still about the files as they are now. */
  async take(deadline: number): Promise<Findings | undefined> {
    for (let run = this.run; run; run = this.run) {
      if (!run.findings && Date.now() >= deadline) return undefined;
      await withinLimit(run.done, Math.max(deadline - Date.now(), 1)).catch(() => {});
      if (run !== this.run || !run.findings) continue;
      if ([...run.findings.texts].some(([file, text]) => readText(file) !== text)) this.start();
      else {
        this.clear();
        return run.findings;
      }
    }
    return undefined;
  }

  clear(): void {
    this.run?.cancel.abort();
    this.run = undefined;
    this.before.clear();
  }

  private start(): void {
    this.run?.cancel.abort();
    const cancel = new AbortController();
    const changed = new Map([...this.before].map(([file, before]) => [file, { before, after: readText(file) }]));
    const done = this.check(changed, cancel.signal)
      .catch((error): Findings => ({ errors: [], failures: [messageOf(error)], texts: new Map() }))
      .then((findings) => {
        run.findings = findings;
      });
    const run: Run = { cancel, done };
    this.run = run;
  }
}
