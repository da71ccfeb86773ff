import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import { contentKey, Delivered } from "../../core/prompts/delivered.ts";
import type { Session } from "../../core/session.ts";
import { log } from "../../core/system/log.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { fill, messageOf } from "../../core/util/text.ts";
import { agentSettings } from "../agents/index.ts";
import { expand } from "./expand.ts";
import { libraryOf } from "./library.ts";
import { listing, search } from "./listing.ts";
import { isHostsOwn, type Skill, skillText } from "./skill.ts";
import description from "./skill-tool.md";

const deliveries = (belay: Belay): Delivered => new Delivered(belay.store, "skills");
const keyed = (text: string): { key: string; text: string } => ({ key: contentKey(text), text });

export function skillTool(belay: Belay): Tool[] {
  const library = libraryOf(belay);
  const delivered = deliveries(belay);
  const listed = library.all.filter((skill) => skill.forModel && !skill.isCommand && !isHostsOwn(belay, skill));
  // Where the host lists every skill there is, its own tool loads them.
  if (!listed.length && library.all.some((skill) => !skill.isCommand && isHostsOwn(belay, skill))) return [];
  const tool = defineTool({
    name: "skill",
    description: fill(description, { listing: listing(listed) }),
    input: z.object({ name: z.string(), user_message: z.string().optional() }),
    async execute({ name, user_message = "" }, context) {
      const skill = library.refresh().find(name);
      const offered = library.all.filter(({ forModel }) => forModel);
      if (!skill) return search(offered, name);
      if (!skill.forModel) throw new Error(`Only the user can start ${skill.name}.`);
      await context.permit({ kind: "tool", name: "skill", pattern: skill.name });
      const text = skillText(skill, await expand(belay, skill, user_message, context));
      const isNew = delivered.claim(context.session, [keyed(text)]).length > 0;
      return isNew ? text : `${skill.name} is loaded above. Follow it.`;
    },
  });
  return [tool];
}

/** Gives each agent the skills that the config lists under it, and tells of those that only the host knew. */
export function agentSkills(belay: Belay): Hook {
  const library = libraryOf(belay);
  const delivered = deliveries(belay);
  const configured = belay.config.read(agentSettings).agents;
  let adopted: Promise<Skill[]> | undefined;

  function skillsOf(agent: string | undefined, session: Session): Skill[] {
    const own = belay.kit.agents.find(({ name }) => name === agent)?.skills ?? [];
    return [...own, ...(configured[agent ?? ""]?.skills ?? [])].flatMap((name) => {
      try {
        return library.get(name);
      } catch (error) {
        belay.warn(`The skills of ${agent}: ${messageOf(error)}`, session);
        return [];
      }
    });
  }

  async function adopt(session: Session): Promise<Skill[]> {
    const skills = await belay.host.skills?.().catch((error) => log("Cannot list the host's skills", error));
    const added = library.adopt(skills ?? []);
    for (const name of Object.keys(configured)) skillsOf(name, session);
    return added.filter(({ forModel, file }) => forModel && file);
  }

  async function context(session: Session): Promise<string | undefined> {
    adopted ??= adopt(session);
    const more = await adopted;
    const texts = skillsOf(session.agent, session).map((skill) => skillText(skill));
    if (more.length) texts.push(`More skills:\n${listing(more)}`);
    for (const problem of library.problems) belay.warn(problem, session);
    const fresh = delivered.claim(session, texts.map(keyed));
    return fresh.map(({ text }) => text).join("\n\n");
  }

  return {
    name: "agent-skills",
    async prompt({ session, text }) {
      // A slash command or a parent may have put skills in the prompt itself.
      const quoted = text.split(/(?=<skill name=")/).flatMap((part) => /^<skill name=.*\n<\/skill>/s.exec(part) ?? []);
      delivered.claim(session, quoted.map(keyed));
      return { context: await context(session) };
    },
    async compaction({ session }) {
      delivered.forget(session);
      return { context: await context(session) };
    },
    rewound: ({ session }) => delivered.forget(session),
    deleted: ({ session }) => delivered.forget(session),
  };
}
