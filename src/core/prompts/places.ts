import { homedir } from "node:os";
import { join } from "node:path";
import { openCodeConfigFolder } from "../config/sources.ts";
import type { Project } from "../project.ts";
import { ancestors, configHome, contains } from "../system/paths.ts";
import type { Place } from "./prompt-files.ts";

/** A place that some tool has made a custom, such as `.claude/skills`. */
export interface KnownPlace extends Place {
  /** Its path from a project's folder, by which `host.can.loads` names it. */
  kind: string;
}

export const claudeFolder = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");

/** `folder` and those above it within the repository, nearest first. The home folder's files are the user's. */
export const foldersUpFrom = (folder: string, root: string): string[] =>
  ancestors(folder).filter((each) => contains(root, each) && each !== homedir());

export const placeIn = (folder: string, kind: string): KnownPlace => ({
  kind,
  path: join(folder, kind),
  fromRepository: true,
});

/** The user's own counterpart of a project's place. */
export function userPlace(kind: string): KnownPlace {
  const [tool = "", ...rest] = kind.split("/");
  const folders: Record<string, string> = {
    ".belay": join(configHome(), "belay"),
    ".opencode": openCodeConfigFolder(),
    ".claude": claudeFolder(),
  };
  return { kind, path: join(folders[tool] ?? join(homedir(), tool), ...rest), fromRepository: false };
}

/** The places of these kinds, strongest first: the project's from the working directory up, then the user's. */
export const placesOf = ({ directory, root }: Project, kinds: string[]): KnownPlace[] => [
  ...foldersUpFrom(directory, root).flatMap((folder) => kinds.map((kind) => placeIn(folder, kind))),
  ...kinds.map(userPlace),
];
