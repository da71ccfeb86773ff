import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { isObject, type Json, parseJsonc } from "../../core/config/jsonc.ts";
import type { Project } from "../../core/project.ts";
import { placesOf } from "../../core/prompts/places.ts";
import { checkConfined } from "../../core/prompts/prompt-files.ts";
import { readText } from "../../core/system/files.ts";
import { expandHome } from "../../core/system/paths.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { messageOf, suggest } from "../../core/util/text.ts";
import { withoutBlanks } from "../task-list/index.ts";
import { BUILT_IN } from "./built-in.ts";
import { teamSettings } from "./settings.ts";
import { LEAD } from "./team.ts";

export const teamSpec = () =>
  z.looseObject({
    name: z.string().optional(),
    members: z.array(
      z.looseObject({
        name: z.string(),
        category: z.string().optional(),
        subagent_type: z.string().optional(),
        prompt: z.string().optional(),
        worktree: z.boolean().optional().describe("Work in a git worktree, merged after each turn"),
      }),
    ),
  });

export type TeamSpec = z.output<ReturnType<typeof teamSpec>>;
export type MemberSpec = TeamSpec["members"][number];

/** Keys of the incumbent's specs, each with what takes its place. */
const UNSUPPORTED: Record<string, string> = {
  cwd: "Members work in the lead's folder, or in a copy of it with worktree. Name a subfolder in the prompt.",
  teamAllowedPaths: "The user can limit paths with agents.<name>.permission in Belay's config.",
  sessionPermission: "The user can set rules with agents.<name>.permission in Belay's config.",
};

export interface SavedTeam {
  name: string;
  scope: "project" | "user" | "built-in";
  read(): TeamSpec;
}

/** The teams that can be started by name, strongest first. */
export function savedTeams(project: Project): SavedTeam[] {
  const base = expandHome(project.config.read(teamSettings).team_mode.base_dir);
  const places = [
    ...placesOf(project, [".belay/teams", ".omo/teams"]),
    { path: join(base, "teams"), fromRepository: false },
  ];
  const existing = distinctBy(places, ({ path }) => path).filter(({ path }) => existsSync(path));
  const saved = existing.flatMap(({ path, fromRepository }) =>
    readdirSync(path).flatMap((name): SavedTeam[] => {
      const file = join(path, name, "config.json");
      const read = (): TeamSpec => readSpec(file, fromRepository ? project.root : undefined);
      return existsSync(file) ? [{ name, scope: fromRepository ? "project" : "user", read }] : [];
    }),
  );
  const builtIn = Object.entries(BUILT_IN).map(
    ([name, spec]): SavedTeam => ({ name, scope: "built-in", read: () => spec }),
  );
  return [...saved, ...builtIn];
}

export function savedTeam(project: Project, name: string): TeamSpec {
  const all = savedTeams(project);
  const found = all.find((team) => team.name.toLowerCase() === name.toLowerCase());
  if (found) return { ...found.read(), name: found.name };
  const names = all.map((team) => team.name);
  throw new Error(`There is no saved team "${name}". ${suggest(name, names)} For a new one, give inline_spec.`);
}

function readSpec(file: string, root?: string): TeamSpec {
  try {
    if (root) checkConfined(root, file);
    return teamSpec().parse(withoutBlanks(parseJsonc(readText(file) ?? "").value));
  } catch (error) {
    throw new Error(`Cannot use ${file}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`);
  }
}

/** The members to start. An entry for the lead stands for the caller. */
export function membersOf(spec: TeamSpec, limit: number): MemberSpec[] {
  refuseUnsupported(spec, "The team");
  const { members, lead, leadAgentId } = spec;
  const leads = [leadAgentId, isObject(lead) && lead.name];
  const others = members
    .filter(({ name, isLead, isActive }) => !isLead && isActive !== false && !leads.includes(name))
    .map((member) => ({ ...member, name: member.name.trim().toLowerCase().replace(/\s+/g, "-") }));
  if (!others.length) throw new Error("A team needs at least one member besides you.");
  if (others.length > limit) throw new Error(`A team has at most ${limit} members (team_mode.max_members).`);
  const taken = new Set([LEAD]);
  for (const member of others) {
    const { name, category, subagent_type } = member;
    refuseUnsupported(member, `Member ${name}`);
    if (!/^[\p{L}\p{N}_-]{1,40}$/u.test(name))
      throw new Error(`"${name}" is no name: use letters, digits and hyphens.`);
    if (taken.has(name)) throw new Error(`The name "${name}" is taken.`);
    if (!category && !subagent_type) throw new Error(`Give ${name} a category or a subagent_type.`);
    taken.add(name);
  }
  return others;
}

/** A restriction that was passed over would leave a member with more than the spec's author meant. */
function refuseUnsupported(part: Json, owner: string): void {
  const key = Object.keys(UNSUPPORTED).find((each) => each in part && !(each === "cwd" && part.cwd === "."));
  if (key)
    throw new Error(`${owner} sets ${key}, which Belay cannot apply, so nobody was started. ${UNSUPPORTED[key]}`);
}
