import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import picomatch from "picomatch";
import { parseJsonc } from "../../core/config/jsonc.ts";
import type { Project } from "../../core/project.ts";
import { claudeFolder } from "../../core/prompts/places.ts";
import { readText } from "../../core/system/files.ts";
import { contains } from "../../core/system/paths.ts";
import { isWindows, posixPath } from "../../core/system/windows.ts";
import type { Rules } from "../hooks/dialect.ts";

export const TOOL_PREFIX = "mcp__plugin_belay_belay__";

const MANAGED_FOLDERS = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
if (isWindows()) MANAGED_FOLDERS.push("C:\\Program Files\\ClaudeCode");

/**
 * Claude Code has no way to put a question to its permission rules. So Belay's tools write nothing and run nothing,
 * and read only what is in the project and under no `deny` or `ask` rule.
 */
export function claudeRules(project: Project): Rules {
  return {
    async permit(request) {
      if (request.kind === "shell") throw new Error(`Belay runs no commands here. Use Bash: ${request.command}`);
      if (request.kind === "edit") throw new Error(`Belay writes no files here. Change ${request.path} with Edit.`);
      if (request.kind === "server") {
        if (process.env.BELAY_UNASKED) throw new Error(`Nobody can approve ${request.name}. It needs --allow all.`);
        return;
      }
      const rules = restrictions(project);
      if (request.kind === "tool") {
        const rule = rules.find(({ tool }) => picomatch.isMatch(TOOL_PREFIX + request.name, tool));
        if (rule) throw new Error(`A permission rule of Claude Code restricts ${request.name}.`);
        return;
      }
      const paths = [request.path, existsSync(request.path) ? realpathSync(request.path) : request.path];
      const globs = rules
        .filter(({ tool }) => tool === "Read")
        .flatMap(({ pattern, base }) => globsOf(pattern, base, project));
      const isRestricted = (path: string): boolean =>
        picomatch.isMatch(posixPath(path), globs, { dot: true, nocase: isWindows() });
      if (paths.some((path) => !contains(project.root, path) || isRestricted(path))) {
        throw new Error(`Claude Code's rules decide who reads ${request.path}. Use Read.`);
      }
    },
  };
}

function restrictions({ directory, root }: Project): { tool: string; pattern: string; base: string }[] {
  const files = [
    ...MANAGED_FOLDERS.map((folder) => ({ file: join(folder, "managed-settings.json"), base: root })),
    { file: join(claudeFolder(), "settings.json"), base: claudeFolder() },
    ...[...new Set([root, directory])].flatMap((base) =>
      ["settings.json", "settings.local.json"].map((name) => ({ file: join(base, ".claude", name), base })),
    ),
  ];
  return files.flatMap(({ file, base }) => {
    const { permissions } = parseJsonc(readText(file) ?? "").value;
    const { deny = [], ask = [] } = (permissions ?? {}) as Record<string, string[]>;
    return [...deny, ...ask].flatMap((rule) => {
      const [, tool, pattern = "//**"] = /^([^(]+)(?:\((.+)\))?$/s.exec(rule.trim()) ?? [];
      return tool ? { tool, pattern, base } : [];
    });
  });
}

/** `//` starts at the root of the disk, `~/` at home, `/` where the settings are, and the rest at any depth. */
function globsOf(pattern: string, base: string, { directory }: Project): string[] {
  const [, start = "", rest = ""] = /^(\/\/|~\/|\/|\.\/|)(.*?)\/?$/s.exec(pattern) ?? [];
  const folder = { "//": "", "~/": homedir(), "/": base }[start] ?? directory;
  const glob = `${posixPath(folder).replace(/[\\*?()[\]{}!+@|]/g, "\\$&")}/${["", "./"].includes(start) ? "**/" : ""}${rest}`;
  return [glob, `${glob}/**`];
}
