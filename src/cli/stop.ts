import type { Command } from "commander";
import { Goals } from "../features/goal/index.ts";
import { Runs, stopRun } from "../features/watch/index.ts";
import { openProject } from "./open-project.ts";
import { examples, exitingWith, inProject } from "./options.ts";
import { runNamed } from "./status.ts";

interface Options {
  directory: string;
  sessionId?: string;
  all?: boolean;
}

export default function define(command: Command): void {
  inProject(command)
    .option("--session-id <id>", "stop only this session")
    .option("--all", "stop the work in every project")
    .action(exitingWith(stop));
  examples(command, "stop --all");
}

async function stop({ directory, sessionId, all }: Options): Promise<number> {
  const project = openProject(directory);
  if (sessionId) runNamed(project, sessionId);
  const isMeant = (each: { sessionId: string }): boolean => !sessionId || each.sessionId === sessionId;
  const runs = new Runs(project).working({ everywhere: all || !!sessionId }).filter(isMeant);
  const stopped = await Promise.all(
    runs.map(async (run) => {
      const hasStopped = await stopRun(project, run.sessionId);
      if (hasStopped) console.log(`Stopped ${run.sessionId} and its agents.`);
      else console.error(`${run.sessionId} has not stopped yet: its host, process ${run.owner.pid}, does not answer.`);
      return hasStopped;
    }),
  );

  // A goal that waits for an answer has no turn to end.
  const goals = new Goals(project);
  const waiting = goals.list().filter((goal) => goal.status === "active" && isMeant(goal));
  for (const goal of waiting) {
    goals.end(goal.sessionId, "paused", "The user asked for it.");
    console.log(`Paused the goal of ${goal.sessionId}.`);
  }
  project.store.ring("journal");
  if (!runs.length && !waiting.length) console.log("Nothing is running.");
  return stopped.every(Boolean) ? 0 : 1;
}
