import { randomBytes } from "node:crypto";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { isObject } from "../../core/config/jsonc.ts";
import type { Session } from "../../core/session.ts";
import { thisProcess } from "../../core/system/owner.ts";
import { parseOrKeep } from "../../core/tools/open-arguments.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { clip, fill, paragraphs } from "../../core/util/text.ts";
import { CATEGORY_AGENT } from "../models/index.ts";
import { withoutBlanks } from "../task-list/index.ts";
import { type Assignment, assign, modelFor } from "../tasks/index.ts";
import { workerFor } from "../workers/index.ts";
import type { Crew } from "./crew.ts";
import memberPrompt from "./prompts/member.md";
import workerPrompt from "./prompts/worker.md";
import { type MemberSpec, membersOf, savedTeam, teamSpec } from "./spec.ts";
import type { Member, Team } from "./team.ts";

function mend(args: unknown): unknown {
  if (!isObject(args)) return args;
  const given = typeof args.inline_spec === "string" ? parseOrKeep(args.inline_spec) : args.inline_spec;
  const spec = withoutBlanks(given);
  // Beside a saved team's name, a spec in which no member has a name is only a filled-in blank.
  const isUnused =
    args.teamName && !(isObject(spec) && [spec.members].flat().some((each) => isObject(each) && each.name));
  return withoutBlanks({ ...args, inline_spec: isUnused ? null : spec });
}

/** A member may also be one of the agents that lead sessions, if the caller may hand out work that writes. */
async function assignmentFor(belay: Belay, lead: Session, member: MemberSpec): Promise<Assignment> {
  const category = member.kind === "subagent_type" && member.subagent_type ? undefined : member.category;
  const agent = member.subagent_type?.toLowerCase();
  if (category || !belay.kit.agents.some(({ name, mode }) => name === agent && mode === "primary"))
    return assign(belay, lead, { agent, category });
  await assign(belay, lead, { agent: CATEGORY_AGENT });
  return { agent: String(agent), model: await modelFor(belay, lead, { agent }) };
}

export const createTool = (belay: Belay, crew: Crew): Tool =>
  defineTool({
    name: "team_create",
    description:
      "Starts a team that you lead, from inline_spec or a saved teamName. Each member has a category or subagent_type, as for task, and starts at once on its prompt. End your turn to wait: mail wakes you.",
    input: z.object({
      inline_spec: teamSpec().optional(),
      teamName: z.string().optional(),
      goal: z.string().optional().describe("Told to every member"),
    }),
    mend,
    async execute({ inline_spec, teamName, goal }, { session, permit, signal }) {
      const { roster, settings } = crew;
      if (roster.membership(session)) throw new Error("A member cannot start a team.");
      const spec = inline_spec ?? (teamName ? savedTeam(belay, teamName) : undefined);
      if (!spec) throw new Error("Give inline_spec or teamName.");
      const specs = membersOf(spec, settings.max_members);
      const id = `team-${randomBytes(4).toString("hex")}`;

      const members: Member[] = [];
      for (const member of specs) {
        const { name, prompt } = member;
        const { guidance, ...assignment } = await assignmentFor(belay, session, member);
        const host = workerFor(belay, assignment)?.host;
        const worktree = Boolean(member.worktree || member.worktreePath);
        if (host && worktree) throw new Error(`${name} works in ${host}, where it can have no worktree.`);
        const others = specs.flatMap((other) => (other === member ? [] : other.name)).join(", ") || "nobody else";
        const role = fill(host ? workerPrompt : memberPrompt, { name, id, others });
        const brief = paragraphs(prompt, goal, guidance, role);
        members.push({ name, assignment, worktree, host, brief, status: "working", turns: 0 });
      }
      for (const pattern of new Set(members.map(({ assignment }) => assignment.agent)))
        await permit({ kind: "tool", name: "task", pattern });
      signal.throwIfAborted();

      // One team at a time, or the limits on members would mean nothing.
      const running = roster.ledBy(session).find(({ ended }) => !ended);
      if (running) throw new Error(`You already lead ${running.id}. End it with team_delete first.`);
      const team: Team = {
        id,
        name: clip(spec.name ?? teamName ?? id, 40),
        leadId: session.id,
        messages: 0,
        deadline: Date.now() + settings.max_wall_clock_minutes * 60_000,
        owner: thisProcess(),
        activeAt: Date.now(),
      };
      roster.add(team, members);
      crew.startClock(team);
      for (const member of members) crew.wake(team, member);
      await crew.assembled(team);
      return JSON.stringify({ teamRunId: id, members: members.map(({ name }) => name) });
    },
  });
