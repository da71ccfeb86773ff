import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parseJsonc } from "../../core/config/jsonc.ts";
import { coreSettings } from "../../core/config/schema.ts";
import { openCodeConfigFolder } from "../../core/config/sources.ts";
import type { Project } from "../../core/project.ts";
import { readText } from "../../core/system/files.ts";
import type { Trustable } from "../../core/trust.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import { ALIASES, SERVERS, type Server } from "./servers.ts";
import { lspSettings, serverSettings } from "./settings.ts";

type Entries = Record<string, z.infer<typeof serverSettings>>;

const PROJECT_FILES = [".opencode/lsp.json", ".omo/lsp.json", ".omo/lsp-client.json"];

export interface Configured {
  /** The enabled servers: the configured ones first. */
  servers: Server[];
  /** The project's `lsp.json`, if it could make a server run something. */
  trustables: Trustable[];
  /** What the user should know of their settings. */
  problems: string[];
}

/** The built-in servers, as changed by the incumbent's `lsp.json` files and then by the `lsp` setting. */
export function configuredServers(project: Project): Configured {
  const found: Configured = { servers: [], trustables: [], problems: [] };
  // The call graph asks too, and must start nothing when the feature is off.
  if (project.config.read(coreSettings).disabled_features.includes("lsp")) return found;
  const withheld = project.config.untrusted.filter(({ kind }) => kind === "lsp");
  const layers = [readEntries(join(openCodeConfigFolder(), "lsp.json"), found.problems)];
  const file = [project.directory, project.root]
    .flatMap((folder) => PROJECT_FILES.map((name) => join(folder, name)))
    .find(existsSync);
  if (file) {
    const entries = readEntries(file, found.problems);
    const item = { kind: "lsp", file, content: JSON.stringify(entries) };
    const runs = Object.values(entries).some((entry) => entry.command ?? entry.env ?? entry.initialization);
    if (runs) found.trustables.push(item);
    if (runs && !project.trust.allows(item)) withheld.push(item);
    else layers.push(entries);
  }
  for (const item of withheld) found.problems.push(`The language servers in ${item.file} wait for \`belay trust\`.`);

  const merged: Entries = {};
  for (const [name, entry] of [...layers, project.config.read(lspSettings).lsp].flatMap(Object.entries)) {
    const id = ALIASES[name] ?? name;
    merged[id] = { ...merged[id], ...entry };
  }
  // One id stands for TypeScript in the incumbent's files, so switching it off means both of its servers.
  if (merged.typescript?.disabled) merged.tsc ??= { disabled: true };
  for (const id of new Set([...Object.keys(merged), ...SERVERS.map((server) => server.id)])) {
    const { disabled, root_markers, initialization, env, ...entry } = merged[id] ?? {};
    const builtIn = SERVERS.find((server) => server.id === id);
    const { command, extensions, ...rest } = { ...builtIn, ...entry };
    if (disabled) continue;
    if (!command || !extensions) found.problems.push(`The language server "${id}" needs a command and extensions.`);
    else
      found.servers.push({
        ...rest,
        ...(entry.command && { accepts: undefined }),
        id,
        command,
        extensions: extensions.map((ending) => ending.toLowerCase().replace(/^\*?\.?/, ".")),
        markers: root_markers ?? builtIn?.markers ?? [],
        env: { ...builtIn?.env, ...env },
        initialization: { ...builtIn?.initialization, ...initialization },
        priority: entry.priority ?? (entry.command ? 0.5 : 0),
      });
  }
  return found;
}

function readEntries(file: string, problems: string[]): Entries {
  try {
    const text = readText(file);
    if (!text) return {};
    const schema = z.object({ lsp: z.record(z.string(), serverSettings.strip()).default({}) });
    return schema.parse(parseJsonc(text).value).lsp;
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    problems.push(`${file} is ignored: ${clip(reason, 300)}`);
    return {};
  }
}
