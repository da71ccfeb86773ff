import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { Machine } from "../machine.ts";
import { Project } from "../project.ts";
import { FakeHost } from "./fake-host.ts";

/** Variables that would lead Belay out of the temporary home, to the files or services of whoever runs the tests. */
const OUTSIDE = /^(XDG_|CLAUDE_|CODEX_|OMO_|OPENCODE_|OTEL_|TMUX|GIT_)/;

class TempProject extends Project {
  hosts = [];

  /** Starts Belay here, on a fake host whose fields `overrides` may replace. Its `can` adds to the usual one. */
  open(features, overrides) {
    const host = new FakeHost(this, features, overrides);
    host.session = host.belay.session(this.hosts.length ? `main${this.hosts.length + 1}` : "main");
    this.hosts.push(host);
    return host;
  }
}

/** A project in a temporary home, which is this process's home until the test ends. */
export function tempProject(files = {}, folder = "project") {
  const machine = new Machine();
  const project = new TempProject(machine, join(machine.folder, folder));
  vi.stubEnv("HOME", machine.home);
  for (const name of Object.keys(process.env)) if (OUTSIDE.test(name)) vi.stubEnv(name, undefined);
  onTestFinished(async () => {
    for (const host of project.hosts) await host.close();
    vi.unstubAllEnvs();
    machine.remove();
  });
  project.write(files);
  return project;
}

/** Starts Belay in an empty project, with `settings` as the user's config. */
export function startBelay(features, settings = {}, overrides = {}) {
  const project = tempProject();
  project.configure(settings);
  return project.open(features, overrides);
}
