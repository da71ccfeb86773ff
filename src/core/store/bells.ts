import { EventEmitter } from "node:events";
import { type FSWatcher, mkdirSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { log } from "../system/log.ts";

/** Signals between processes, as files that one writes and the others watch. */
export class Bells {
  /** This process hears itself sooner than a watcher would, and even when the file cannot be written. */
  private readonly local = new EventEmitter().setMaxListeners(0);

  constructor(private readonly folder: string) {}

  ring(topic: string): void {
    // Deferred, so that an open transaction commits first.
    queueMicrotask(() => {
      // The store reports a folder that takes no writes.
      try {
        writeFileSync(this.file(topic), ".");
      } catch {}
      this.local.emit(topic);
    });
  }

  listen(topic: string, listener: () => void): () => void {
    const watcher = this.watch(topic, listener);
    this.local.on(topic, listener);
    return () => {
      watcher?.close();
      this.local.off(topic, listener);
    };
  }

  private watch(topic: string, listener: () => void): FSWatcher | undefined {
    const bell = this.file(topic);
    const report = (error: unknown): void => log(`Cannot watch ${bell}`, error);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(bell, "", { flag: "a" });
      return watch(bell, { persistent: false }, listener).on("error", report);
    } catch (error) {
      return void report(error);
    }
  }

  private file(topic: string): string {
    return join(this.folder, `${topic}.bell`);
  }
}
