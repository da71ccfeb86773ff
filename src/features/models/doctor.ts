import type { Finding } from "../../core/feature.ts";
import type { Survey } from "../../core/host.ts";
import type { Project } from "../../core/project.ts";
import { CATEGORY_AGENT, categoryNames } from "./categories.ts";
import { resolve } from "./resolve.ts";
import { Wishes } from "./wishes.ts";

export async function doctor(project: Project, survey?: Survey): Promise<Finding[]> {
  if (!survey) return [];
  const { catalog, agents } = survey;
  if (!catalog.models.length) return [{ problem: "The host has no model.", fix: "Log in to a provider in the host." }];
  const wishes = new Wishes(project);
  const problems = [
    ...agents.map(({ name }) => ({ agent: name })),
    ...categoryNames(project).map((category) => ({ agent: CATEGORY_AGENT, category })),
  ].flatMap((question) => resolve(wishes, catalog, question).problems);
  const fix = "Correct the name, or log in to its provider in the host. `belay models` shows each choice.";
  return [...new Set(problems)].map((problem) => ({ problem, fix }));
}
