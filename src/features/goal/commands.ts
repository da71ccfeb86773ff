import type { Belay } from "../../core/belay.ts";
import type { Command } from "../../core/feature.ts";
import { type Goal, Goals, isUnfinished } from "./goals.ts";
import { describeGoal } from "./report.ts";

/** A check without quotes must stand last: from `--check node test.js`, the word `node` alone would always pass. */
const CHECK_FLAG =
  /(?:^|\s)--check[= ]\s*(?:"((?:[^"\\]|\\.)+)"|'([^']+)'|`([^`]+)`|“([^”]+)”|([^\s"'`“]+)(?=\s*$|\s+--check\b))/g;
const USAGE =
  'Give an objective, with --check "command" in quotes for each check, or one of status, pause, resume and cancel.';
const SYNONYMS = new Map([
  ["", "status"],
  ["stop", "pause"],
  ["continue", "resume"],
  ["clear", "cancel"],
]);

export const PAUSED_NOTICE =
  "The goal is paused, so its checks do not run. Type /ulw-loop resume, or /ulw-loop cancel.";
export const RESUME_PROMPT = "Resume work on the goal.";

export const handoverPrompt = ({ objective }: Goal): string =>
  `${RESUME_PROMPT} It was begun in another session, so look at what is done already.\n\n${objective}`;

export function goalCommands(belay: Belay): Command[] {
  const goals = new Goals(belay);

  /** Under `belay run`, the goal that a new one replaces holds the checks of the command line. */
  function checksOfRun(sessionId: string): string[] {
    const criteria = (belay.runOwner(sessionId) && goals.running(sessionId)?.criteria) || [];
    return criteria.flatMap(
      ({ author, cwd, command }) => (author === "user" && cwd === belay.directory && command) || [],
    );
  }

  const run: Command["run"] = async ({ id, parent }, args) => {
    if (parent) return { notice: "A goal belongs to the main session." };
    const objective = args.replace(CHECK_FLAG, "").trim();
    const checks = [...args.matchAll(CHECK_FLAG)].map(
      ([, doubleQuoted, ...other]) => doubleQuoted?.replace(/\\(["\\])/g, "$1") ?? other.join(""),
    );
    if (/(?:^|\s)--checks?\b|^(?:--)?help$/i.test(objective)) return { notice: USAGE, failed: true };
    const goal = goals.get(id);
    const action = SYNONYMS.get(objective.toLowerCase()) ?? objective.toLowerCase();
    if (action === "status") return { notice: goal && !checks.length ? describeGoal(goal) : USAGE };
    if (!["pause", "resume", "cancel"].includes(action)) {
      goals.start(id, objective, [...checksOfRun(id), ...checks]);
      return { prompt: objective };
    }
    if (!isUnfinished(goal)) {
      const elsewhere = action === "resume" && goals.list().findLast(({ status }) => status === "paused");
      if (!elsewhere) return { notice: "This session has no unfinished goal.", failed: true };
      goals.handOver(elsewhere.sessionId, id);
      return { prompt: handoverPrompt(goals.resume(id, checks)) };
    }
    if (action === "resume") {
      goals.resume(id, checks);
      return { prompt: RESUME_PROMPT };
    }
    const ended = goals.end(id, action === "pause" ? "paused" : "cancelled", "The user asked for it.");
    return { notice: describeGoal(ended) };
  };
  const names = belay.host.can.goalCommand ? ["ulw-loop"] : ["ulw-loop", "goal"];
  return names.map((name) => ({ name, description: "Work on a goal until its checks pass", run }));
}
