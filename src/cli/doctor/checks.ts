import { accessSync, constants, existsSync, statSync } from "node:fs";
import { describeProblem } from "../../core/config/config.ts";
import type { Finding } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { Store } from "../../core/store/store.ts";
import { leftoverProcesses } from "../../core/system/leftovers.ts";
import { ancestors, stateFolder } from "../../core/system/paths.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import { trustablesOf } from "../trust.ts";

export function checkStore(): Finding[] {
  const store = new Store();
  const nearest = ancestors(store.file).find(existsSync) as string;
  try {
    accessSync(nearest, constants.W_OK);
    if (nearest !== store.file && !statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder`);
  } catch (error) {
    const fix = `Make ${nearest} a place that you can write to, or set XDG_STATE_HOME to one.`;
    return [{ problem: `Belay cannot write to ${stateFolder()}: ${messageOf(error)}.`, fix }];
  }
  try {
    const [result] = store.query<{ quick_check: string }>("PRAGMA quick_check(1)");
    if (result && result.quick_check !== "ok") throw new Error(`${store.file} is damaged: ${result.quick_check}`);
    return [];
  } catch (error) {
    const problem = clip(messageOf(error), 400);
    const fix = /newer Belay|Cannot find module/.test(problem)
      ? "Run `belay update`."
      : `Close the hosts and move ${store.file} away. Belay starts a new one, without its goals, history and trust.`;
    return [{ problem, fix }];
  } finally {
    store.close();
  }
}

export const checkProcesses = (): Finding[] =>
  leftoverProcesses().map(({ pid, command }) => ({
    problem: `Process ${pid} has outlived the Belay that started it: ${clip(command, 100)}`,
    fix: `Run \`kill ${pid}\`.`,
  }));

export const checkConfig = ({ config }: Project): Finding[] =>
  config.problems.map((problem) => ({
    problem: describeProblem(problem),
    fix: "Correct that line. `belay schema` prints the keys and their types.",
  }));

export async function checkTrust(project: Project): Promise<Finding[]> {
  const broken = new Set<string>();
  const asked = await trustablesOf(project, (problem) => broken.add(problem));
  const waiting = asked.filter((item) => !project.trust.allows(item));
  const untrusted = waiting.map((item) => ({
    problem: `Not trusted, so not in use: ${item.kind} in ${item.file}.`,
    fix: "Read it, then run `belay trust`.",
    // What Belay only came across, such as a project's own language server, is not a setting that fails.
    warning: !project.config.trustables.includes(item),
  }));
  const lastOfEach = new Map(untrusted.map((finding) => [finding.problem, finding])).values();
  return [...[...broken].map((problem) => ({ problem, fix: "Correct that file." })), ...lastOfEach];
}
