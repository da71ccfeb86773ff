import type { Belay } from "../../core/belay.ts";
import { type Command, defineFeature } from "../../core/feature.ts";
import { clip, fill } from "../../core/util/text.ts";
import { expand, isHostsOwn, libraryOf, type Skill, skillText } from "../skills/index.ts";
import delegate from "./delegate.md";

function commandFor(belay: Belay, { name, description, frontMatter, inChild }: Skill): Command {
  const agent = frontMatter.text("agent");
  const hint = frontMatter.text("argument-hint")?.replace(/^\["(.*)"\]$/, "[$1]");
  return {
    name,
    description: [clip(description, 150), hint].filter(Boolean).join(" "),
    agent: inChild ? undefined : agent,
    async run(session, args) {
      const skill = libraryOf(belay).refresh().get(name);
      const body = await expand(belay, skill, args, { session });
      const prompt = skill.isCommand ? body : skillText(skill, body);
      if (!inChild) return { prompt };
      return { prompt: fill(delegate, { prompt, agent: agent ? `the ${agent} sub-agent` : "a sub-agent" }) };
    },
  };
}

/** Makes a slash command of each command file and skill. */
export const commands = defineFeature({
  name: "commands",
  setup: (belay) => ({
    commands: libraryOf(belay)
      .all.filter((skill) => skill.forUser && !isHostsOwn(belay, skill))
      .map((skill) => commandFor(belay, skill)),
  }),
});
