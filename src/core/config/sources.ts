import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { ancestors, configHome, contains } from "../system/paths.ts";
import type { KeyPath } from "./jsonc.ts";

/** One object in one file that holds settings. */
export interface Source {
  file: string;
  /** Where in the file the settings are. */
  at: KeyPath;
  /** The folder of the project that supplies it; undefined for the user's own files. */
  project?: string;
  incumbent: boolean;
}

export const openCodeConfigFolder = (): string => process.env.OPENCODE_CONFIG_DIR || join(configHome(), "opencode");

/** Every place that settings come from, weakest first: the incumbent's old files, its current ones, then Belay's. */
export function configSources(directory: string, root: string): Source[] {
  const home = homedir();
  const top = contains(home, directory) ? home : root;
  const projects = ancestors(directory)
    .filter((folder) => contains(top, folder) && folder !== home)
    .reverse();

  const find = (userFolders: string[], projectFolder: string, names: string[], incumbent: boolean): Source[] =>
    [
      ...userFolders.map((folder) => ({ folder, project: undefined })),
      ...projects.map((project) => ({ folder: join(project, projectFolder), project })),
    ].flatMap(({ folder, project }) => {
      const file = names
        .flatMap((name) => [`${name}.jsonc`, `${name}.json`].map((file) => join(folder, file)))
        .find(existsSync);
      if (!file || (incumbent && project && lstatSync(file).isSymbolicLink())) return [];
      return { file, at: [], project, incumbent };
    });

  const openCode = openCodeConfigFolder();
  const folderProfile = basename(dirname(openCode)) === "profiles" ? basename(openCode) : undefined;
  const profile = process.env.OMO_PROFILE || process.env.OCX_PROFILE || folderProfile;
  const base = folderProfile ? dirname(dirname(openCode)) : openCode;
  const legacyFolders = profile ? [base, join(base, "profiles", profile)] : [base];
  const sections: KeyPath[] = [[], ["[opencode]"]];
  if (profile) sections.push(["profiles", profile], ["profiles", profile, "[opencode]"]);
  const unified = find([join(home, ".omo")], ".omo", ["omo"], true);

  return [
    ...find(legacyFolders, ".opencode", ["oh-my-openagent", "oh-my-opencode"], true),
    ...sections.flatMap((at) => unified.map((source) => ({ ...source, at }))),
    ...find([join(configHome(), "belay")], ".belay", ["belay"], false),
  ];
}
