import { defineFeature } from "../../core/feature.ts";
import { handOffId } from "../../core/hand-off.ts";
import type { Project } from "../../core/project.ts";
import { agentSettings } from "../agents/index.ts";
import { modelSettings } from "../models/index.ts";
import { handOff, type Worker } from "./hand-off.ts";
import { keepTerms } from "./terms.ts";

export { mailboxOf } from "./terms.ts";
export { handOff, type Worker };

/** The other host that the config names for a job. A category outranks its agent. */
export function workerFor(
  { config }: Project,
  { agent = "", category = "" }: { agent?: string; category?: string },
): Worker | undefined {
  const named = [config.read(modelSettings).categories[category], config.read(agentSettings).agents[agent]];
  const { host, model } = named.find((settings) => settings?.host) ?? {};
  return host ? { host, model } : undefined;
}

export const workers = defineFeature({
  name: "workers",
  inWorker: true,
  needsTrust: ["agents.*.host", "categories.*.host"],
  setup(belay) {
    const id = handOffId();
    // Past `disabled_hooks`, which a repository's config may set.
    if (id) belay.dispatcher.hooks.push(keepTerms(belay, id));
    return {};
  },
});
