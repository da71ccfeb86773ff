import { coreSettings } from "../../core/config/schema.ts";
import type { Screen } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";

/** Lets each feature that is switched on keep its view of a session on the screen. */
export async function showSidebars(project: Project, sessionId: string, screen: Screen): Promise<void> {
  const { disabled_features } = project.config.read(coreSettings);
  for (const { name, sidebar } of project.features) {
    if (!disabled_features.includes(name)) await sidebar?.(project, sessionId, screen);
  }
}
