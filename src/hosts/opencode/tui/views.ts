import type { Screen } from "../../../core/feature.ts";
import { Project } from "../../../core/project.ts";
import { features } from "../../../features/index.ts";
import { showSidebars } from "../../shared/sidebars.ts";

const projects = new Map<string, Project>();

export function show(directory: string, sessionId: string, screen: Screen): Promise<void> {
  const project = projects.get(directory) ?? new Project(directory, features);
  projects.set(directory, project);
  return showSidebars(project, sessionId, screen);
}
