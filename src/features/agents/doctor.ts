import { coreSettings } from "../../core/config/schema.ts";
import type { Finding } from "../../core/feature.ts";
import type { HostAgent, Survey } from "../../core/host.ts";
import type { Project } from "../../core/project.ts";
import { suggest } from "../../core/util/text.ts";
import { categoryNames } from "../models/index.ts";
import { agentSettings } from "./settings.ts";

/** The `agents` settings that name something which is not there. Agents' names are checked only against `offered`. */
export function strays(project: Project, offered?: HostAgent[]): string[] {
  const { agents } = project.config.read(agentSettings);
  const known = [...(offered ?? []).map(({ name }) => name), ...project.config.read(coreSettings).disabled_agents];
  const categories = categoryNames(project);
  return Object.entries(agents).flatMap(([name, { category, disable }]) => {
    if (offered && !disable && !known.includes(name)) {
      return `agents.${name} names no agent, and a new one needs a prompt. ${suggest(name, known)}`;
    }
    const isStray = category && !categories.includes(category);
    return isStray ? `agents.${name}.category names no category. ${suggest(category, categories)}` : [];
  });
}

export const doctor = async (project: Project, survey?: Survey): Promise<Finding[]> =>
  strays(project, survey?.agents).map((problem) => ({ problem, fix: "Correct the name, or remove the setting." }));
