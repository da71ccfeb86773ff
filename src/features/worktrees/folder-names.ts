import { homedir } from "node:os";
import { escapeRegExp } from "../../core/util/text.ts";

const HOME = /(?:~|\$HOME|\$\{HOME\})(?=\/)/g;

/** Puts `next` wherever the text names `folder` or a path in it, but not where a longer name merely looks alike. */
export function replaceFolder(text: string, folder: string, next: string): string {
  return text.replace(new RegExp(`(?<![\\w.-])${escapeRegExp(folder)}(?![\\w.-])`, "g"), () => next);
}

/** Whether a command names the user's tree at `root`, other than as part of the path of the worktree at `folder`. */
export function namesMainTree(command: string, root: string, folder: string): boolean {
  const rest = command.replace(HOME, homedir).replaceAll(folder, "");
  return replaceFolder(rest, root, "") !== rest;
}
