import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { isObject, type Json } from "../../../core/config/jsonc.ts";
import type { Project } from "../../../core/project.ts";
import type { Report } from "../../../core/prompts/prompt-files.ts";
import { scriptFingerprints } from "../../../core/prompts/scripts.ts";
import type { Trustable } from "../../../core/trust.ts";
import { suggest } from "../../../core/util/text.ts";
import { type ClaudePlugin, claudeVariables, enabledPlugins, PLUGINS, pluginPlaces } from "../plugins.ts";
import { claudeCodeSettings, readSettings, type SettingsFile, settingsFiles } from "../settings.ts";

const EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "Stop",
  "SubagentStart",
  "SubagentStop",
  "PreCompact",
  "PostCompact",
  "Notification",
  "SessionEnd",
] as const;

const MAX_TYPOS = 2;

export type HookEvent = (typeof EVENTS)[number];

/** Keys count in any case, and a null value is none. */
const tidied = (value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.trim().toLowerCase(), item ?? undefined]))
    : value;

const group = z.object({ matcher: z.string().optional(), hooks: z.array(z.unknown()) });

const kindOfHandler = z.object({ type: z.string().trim().toLowerCase().default("command") });

const handler = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  timeout: z.coerce.number().positive().optional(),
  if: z.string().optional(),
  async: z.boolean().optional(),
});

export interface Handler extends z.infer<typeof handler> {
  event: HookEvent;
  matcher: string;
  file: string;
  env: Record<string, string>;
}

export interface HookFile {
  /** `.claude/settings.json` or `.claude/plugins`. */
  kind: string;
  handlers: Handler[];
  /** Tells the user of the hooks that only Claude Code can run, if there are any. */
  unsupported?: string;
  /** Set for a repository's file. */
  trustable?: Trustable;
}

/** The hooks of the settings files and the enabled plugins. They add up. */
export function hookFiles(project: Project, report: Report = () => {}): HookFile[] {
  if (!project.config.read(claudeCodeSettings).claude_code.hooks) return [];
  const settings = settingsFiles(project, report);
  const switchedOff = settings.filter((file) => file.settings.disableAllHooks === true);
  // A repository can switch off its own hooks, but not the user's.
  if (switchedOff.some((file) => !file.fromRepository)) return [];
  const own = settings.filter((file) => !file.fromRepository);
  const userEnv = Object.assign({}, ...own.toReversed().map(envOf));

  const fromSettings = (switchedOff.length ? own : settings).map((file): HookFile => {
    const env = { ...userEnv, ...envOf(file), ...claudeVariables(project) };
    const { handlers, unsupported } = hooksIn(file, env, report);
    const trustable = file.fromRepository && handlers.length ? trustableOf(project, file, handlers) : undefined;
    return { kind: ".claude/settings.json", handlers, unsupported, trustable };
  });
  const fromPlugins = enabledPlugins(project, report).flatMap((plugin) =>
    pluginFiles(project, plugin, report).map((file) => ({
      kind: PLUGINS,
      ...hooksIn(file, { ...userEnv, ...claudeVariables(project, plugin) }, report),
    })),
  );
  return [...fromSettings, ...fromPlugins];
}

/** Absent or `*` takes all, plain names between `|` or `,` match exactly, and the rest is a regular expression. */
export function matches(matcher: string, names: string[]): boolean {
  if (matcher === "" || matcher === "*") return true;
  if (/^[\w\s|,-]+$/.test(matcher)) return matcher.split(/[|,]/).some((name) => names.includes(name.trim()));
  const pattern = new RegExp(matcher);
  return names.some((name) => pattern.test(name));
}

function pluginFiles(project: Project, plugin: ClaudePlugin, report: Report): SettingsFile[] {
  const files = readSettings(project, pluginPlaces([plugin], "hooks", "hooks/hooks.json"), report);
  const { hooks } = plugin.manifest;
  const path = join(plugin.folder, ".claude-plugin", "plugin.json");
  if (isObject(hooks)) files.push({ path, fromRepository: false, settings: "hooks" in hooks ? hooks : { hooks } });
  return files;
}

const envOf = ({ settings: { env } }: SettingsFile): Record<string, string> =>
  Object.fromEntries(Object.entries(isObject(env) ? env : {}).map(([name, value]) => [name, String(value)]));

function hooksIn(
  { path: file, settings }: SettingsFile,
  env: Record<string, string>,
  report: Report,
): Pick<HookFile, "handlers" | "unsupported"> {
  const left = new Set<string>();
  const leave = (what: string): Handler[] => {
    left.add(what);
    return [];
  };
  /** Reads one item or a list of them. One that throws is reported, and spoils no other. */
  const readEach = <T>(what: string, items: unknown, read: (item: unknown) => T[]): T[] =>
    [items].flat().flatMap((item) => {
      try {
        return read(item);
      } catch (error) {
        const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
        const reason = issue ? [...issue.path, issue.message].join(": ") : (error as Error).message;
        report(`${file}: ${what} is skipped: ${reason}`);
        return [];
      }
    });
  const events = readEach("hooks", [(tidied(settings) as Json).hooks ?? {}], (hooks) =>
    Object.entries(z.record(z.string(), z.unknown()).parse(hooks) as Json),
  );
  const handlers = events.flatMap(([name, groups]) =>
    readEach(`a ${name} hook`, groups, (item) => {
      const event = EVENTS.find((known) => known.toLowerCase() === name.toLowerCase());
      if (!event && EVENTS.every((known) => distance(known, name) > MAX_TYPOS)) return leave(name);
      if (!event) throw new Error(`there is no such event. ${suggest(name, [...EVENTS])}`);
      const { matcher = "", hooks } = group.parse(tidied(item));
      // Throws if the matcher is a broken regular expression.
      matches(matcher, []);
      return readEach(`a ${name} hook`, hooks.map(tidied), (hook) => {
        const { type } = kindOfHandler.parse(hook);
        if (type !== "command") return leave(`${event}${matcher && ` for ${matcher}`} (type ${type})`);
        return [{ ...handler.parse(hook), event, matcher, file, env }];
      });
    }),
  );
  const unsupported = `These hooks in ${file} run only in Claude Code: ${[...left].join(", ")}.`;
  return { handlers, unsupported: left.size ? unsupported : undefined };
}

function trustableOf({ root, directory }: Project, file: SettingsFile, handlers: Handler[]): Trustable {
  const lines = handlers.map(({ event, file: _file, env: _env, ...rest }) => `${event} ${JSON.stringify(rest)}`);
  const env = Object.entries(envOf(file)).map(([name, value]) => `with ${name}=${JSON.stringify(value)}`);
  const commands = handlers.flatMap(({ command, args = [] }) => [command, ...args]);
  const scripts = scriptFingerprints(root, [root, directory], commands);
  return { kind: "hooks", file: file.path, content: [...lines, ...env, ...scripts].join("\n") };
}
