import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** A project's folder on a test's machine. Paths start from it, or from the home folder with `~/`. */
export class Project {
  constructor(machine, directory) {
    this.machine = machine;
    this.directory = directory;
    mkdirSync(directory);
  }

  resolve = (path) => (path.startsWith("~/") ? join(this.machine.home, path.slice(2)) : resolve(this.directory, path));
  read = (path) => readFileSync(this.resolve(path), "utf8");
  exists = (path) => existsSync(this.resolve(path));

  /** Writes files by path. What is neither text nor bytes is written as JSON. */
  write(files) {
    for (const [path, content] of Object.entries(files)) {
      const isRaw = typeof content === "string" || Buffer.isBuffer(content);
      this.machine.write(this.resolve(path), isRaw ? content : JSON.stringify(content));
    }
  }

  /** Sets the user's Belay config. */
  configure(settings) {
    this.write({ "~/.config/belay/belay.jsonc": settings });
  }

  commit(files = {}) {
    this.write(files);
    return this.machine.commitAll(this.directory);
  }

  async sh(command) {
    return (await this.machine.start("/bin/sh", ["-c", command], { cwd: this.directory }).done).stdout;
  }

  /** Runs the `belay` command here. */
  belay(args, options) {
    return this.machine.belay(args, { cwd: this.directory, ...options });
  }
}
