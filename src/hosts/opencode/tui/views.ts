import { coreSettings } from "../../../core/config/schema.ts";
import type { Screen } from "../../../core/feature.ts";
import { Project } from "../../../core/project.ts";
import { features } from "../../../features/index.ts";

const projects = new Map<string, Project>();

export async function show(directory: string, sessionId: string, screen: Screen): Promise<void> {
  const project = projects.get(directory) ?? new Project(directory, features);
  projects.set(directory, project);
  const { disabled_features } = project.config.read(coreSettings);
  for (const { name, sidebar } of features) {
    if (!disabled_features.includes(name)) await sidebar?.(project, sessionId, screen);
  }
}
