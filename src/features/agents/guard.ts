import { join } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { type ToolCall, writesFiles } from "../../core/events.ts";
import type { Access, Hook } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { realPath } from "../../core/system/files.ts";
import { contains } from "../../core/system/paths.ts";
import { clip, matchesWildcard } from "../../core/util/text.ts";
import { modelSettings } from "../models/index.ts";
import { writingPart } from "./read-only-shell.ts";
import { accessOf, delegation, noteBriefing } from "./roles.ts";
import { ROLES } from "./roster.ts";
import { agentSettings } from "./settings.ts";

const PLANS = join(".belay", "plans");

/** Tools that change nothing themselves. The calls that a script in `execute` makes are judged one by one. */
const HOST_READERS = ["webfetch", "websearch", "codesearch", "skill", "lsp", "todoread", "invalid", "execute"];
const READING =
  /\b(?:get|list|read|search|find|grep|fetch|view|show|describe|lookup|query docs|models|resolve library)\b/;
const CHANGING =
  /\b(?:and|or|add|apply|clear|create|delete|drop|edit|exec|execute|insert|mark|move|post|publish|push|put|remove|rename|replace|reset|run|save|send|set|update|upload|write)\b/;

/** Nothing says what another plugin's or server's tool does, except its name. */
function namedAsReader(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z]+/g, " ").toLowerCase();
  return HOST_READERS.includes(name) || (READING.test(words) && !CHANGING.test(words));
}

/** Holds each session to its agent's role, whatever the prompt or the host's rules say. */
export function roleGuard(belay: Belay): Hook {
  const { agents } = belay.config.read(agentSettings);
  const { categories } = belay.config.read(modelSettings);

  const limit = (session: Session, access: Access): string =>
    access === "plan"
      ? `${session.agent} writes only Markdown plans in ${PLANS}.`
      : `${session.agent} is read-only here. Report what should change instead.`;

  function switchFor({ agent = "", category = "" }: Session, tool: string): boolean | undefined {
    const switches = Object.entries({ ...agents[agent]?.tools, ...categories[category]?.tools });
    return switches.findLast(([pattern]) => matchesWildcard(tool, pattern))?.[1];
  }

  function refuseWrite(session: Session, access: Access, paths: string[]): string | undefined {
    const isPlan = (path: string): boolean =>
      /\.md$/i.test(path) && [belay.root, belay.directory].some((folder) => contains(join(folder, PLANS), path));
    return access === "plan" && paths.length && paths.map(realPath).every(isPlan) ? undefined : limit(session, access);
  }

  async function refuseCommand(session: Session, access: Access, command: string): Promise<string | undefined> {
    const part = await writingPart(command);
    const hint = "The shell takes plain reading commands, such as ls, cat, rg, find and git log, without redirection.";
    return part && `\`${clip(part, 100)}\` might change something, and ${limit(session, access)} ${hint}`;
  }

  function refuseTool(session: Session, access: Access, name: string): string | undefined {
    // Belay's own tools ask for a permit before they write or run anything.
    if (belay.kit.toolNames.includes(name) || name === "task" || namedAsReader(name) || switchFor(session, name))
      return undefined;
    return `${name} might change something, and ${limit(session, access)}`;
  }

  async function refuseTask(session: Session, { args }: ToolCall): Promise<string | undefined> {
    const allowed = await delegation(belay, session);
    const names = allowed.agents.map(({ name }) => name);
    if (!names.length) return `${session.agent} cannot delegate. Do the work yourself.`;
    const target = String(args.subagent_type ?? args.agent ?? "").toLowerCase();
    const isKnown = (await belay.host.agents()).some(({ name }) => name.toLowerCase() === target);
    const refused = args.category
      ? !allowed.categories
      : isKnown && !names.some((name) => name.toLowerCase() === target);
    return refused ? `${session.agent} can delegate only to ${names.join(", ")}.` : undefined;
  }

  async function refuse(session: Session, call: ToolCall): Promise<string | undefined> {
    if (switchFor(session, call.name) === false) return `${call.name} is switched off for ${session.agent}.`;
    if (ROLES[session.agent ?? ""]?.onlyReads && call.kind !== "read") return `${session.agent} has no tool but read.`;
    if (call.kind === "task") return refuseTask(session, call);
    const access = accessOf(belay, session);
    if (access === "write") return undefined;
    if (writesFiles(call)) return refuseWrite(session, access, call.paths);
    if (call.kind === "shell") return refuseCommand(session, access, call.command ?? "");
    return call.kind === "other" ? refuseTool(session, access, call.name) : undefined;
  }

  return {
    name: "agent-roles",
    prompt: ({ session }) => noteBriefing(belay, session),
    beforeTool: async ({ session, call }) => ({ deny: await refuse(session, call) }),
    async beforeChild({ session }) {
      if (!(await delegation(belay, session)).agents.length) return { deny: `${session.agent} cannot delegate.` };
    },
    async permit({ session, request }) {
      const access = accessOf(belay, session);
      if (access === "write" || request.kind === "read" || request.kind === "server") return;
      if (request.kind === "edit") return { deny: refuseWrite(session, access, [request.path]) };
      if (request.kind === "shell") return { deny: await refuseCommand(session, access, request.command) };
      return { deny: refuseTool(session, access, request.name) };
    },
  };
}
