import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { openCodeConfigFolder } from "../../core/config/sources.ts";
import type { HostFiles } from "../../core/prompts/host-files.ts";
import { foldersUpFrom } from "../../core/prompts/places.ts";
import { expandHome, projectRoot } from "../../core/system/paths.ts";
import { hostSettings } from "./settings.ts";

const SKILL_LISTING =
  /\n?Skills provide specialized instructions and workflows for specific tasks\.\n.*?(<\/available_skills>|No skills are currently available\.)/s;

/** What OpenCode loads. It finds skills too, but Belay's tool and shorter listing take the place of its own. */
export const ownFiles = (instructions: string[], userInstructions: string[] = []): HostFiles => ({
  places: [".opencode/commands", ".opencode/command"],
  instructions,
  instructionsOnRead: true,
  standing: (directory) => [
    ...[join(openCodeConfigFolder(), "AGENTS.md"), ...userInstructions].filter(existsSync).slice(0, 1),
    ...configuredInstructions(directory),
  ],
});

/** A part of the system prompt without the host's list of skills, unless its own tool is still there to load them. */
export const withoutSkillListing = ({ kit }: Belay, system: string): string =>
  [...kit.toolNames, ...kit.disabledTools].includes("skill") ? system.replace(SKILL_LISTING, "") : system;

function configuredInstructions(directory: string): string[] {
  const folders = foldersUpFrom(directory, projectRoot(directory));
  return hostSettings(directory, "instructions")
    .flatMap((globs) => globs ?? [])
    .flatMap((glob) => folders.map((folder) => resolve(folder, expandHome(String(glob)))));
}
