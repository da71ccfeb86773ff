import { Argument, type Command } from "commander";
import { isAlive } from "../core/system/owner.ts";
import { printable } from "../core/util/text.ts";
import { describeGoal, type Goal, Goals, isUnfinished, RESUME_PROMPT, reportOn } from "../features/goal/index.ts";
import { openProject } from "./open-project.ts";
import { examples, exitingWith } from "./options.ts";
import { hostOf } from "./run/drive.ts";
import { type RunOptions, withRunOptions } from "./run/options.ts";
import { run } from "./run/run.ts";

export default function define(command: Command): void {
  withRunOptions(command)
    .addArgument(
      new Argument("[action]", "what to do with the project's latest goal, or that of --session-id")
        .choices(["status", "pause", "resume", "cancel"])
        .default("status"),
    )
    .action(exitingWith(goal));
  examples(command, "goal", "goal resume --allow edits");
}

async function goal(action: "status" | "pause" | "resume" | "cancel", options: RunOptions): Promise<number> {
  const project = openProject(options.directory);
  const goals = new Goals(project);
  const candidates = options.sessionId ? [goals.get(options.sessionId)] : goals.list();
  const found = candidates.findLast((candidate) => action === "status" || isUnfinished(candidate));
  if (!found) {
    const none = `There is no ${action === "status" ? "" : "unfinished "}goal here.`;
    if (action !== "status") throw new Error(none);
    console.log(options.json ? "null" : none);
    return 0;
  }

  const { sessionId, directory, owner } = found;
  let shown: Goal = found;
  if (action === "pause" || action === "cancel") {
    shown = goals.end(sessionId, action === "pause" ? "paused" : "cancelled", "The user asked for it.");
  } else if (action === "resume") {
    const movesHost = options.host !== undefined && options.host !== hostOf(project, sessionId);
    if (!isAlive(owner) || movesHost) return run([], { ...options, sessionId, directory });
    // The host that has the session open takes it up.
    shown = goals.resume(sessionId, options.check, owner);
    project.inbox.post(sessionId, { source: "goal", text: RESUME_PROMPT, wake: "requested" });
  }
  const { objective, status, reason } = shown;
  const json = JSON.stringify({ sessionId, objective, status, reason, ...reportOn(shown) });
  console.log(options.json ? json : printable(`${describeGoal(shown)}\nSession: ${sessionId}`));
  return 0;
}
