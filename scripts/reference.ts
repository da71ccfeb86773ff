// Writes docs/reference.md from the features' own definitions.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { Belay } from "../src/core/belay.ts";
import { configSchema } from "../src/core/config/config.ts";
import { jsonSchemaOf } from "../src/core/config/schema.ts";
import type { Tool } from "../src/core/tools/tool.ts";
import { Sandbox } from "../src/demo/sandbox.ts";
import { features } from "../src/features/index.ts";
import { bareHost } from "../src/hosts/mcp/bare.ts";

type Schema = z.core.JSONSchema.BaseSchema;

const OPTIONAL_PARTS = { team_mode: { enabled: true }, monitor: { enabled: true }, tmux: { enabled: true } };

const code = (text: string): string => `\`${text}\``;
const cell = (text = ""): string => text.trim().replace(/\s+/g, " ").replaceAll("|", "\\|").replaceAll("<", "&lt;");
const table = (head: string[], rows: string[][]): string =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
const asSchema = (value: unknown): Schema[] => (value && typeof value === "object" ? [value as Schema] : []);
const branches = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(branches) ?? [schema];

function typeOf(schema: Schema): string {
  const names = branches(schema).flatMap(({ type, items, ...rest }) => {
    const values = rest.enum ?? ("const" in rest ? [rest.const] : undefined);
    if (values) return values.map((value) => code(String(value)));
    return type === "array" ? `list of ${typeOf(asSchema(items)[0] ?? {})}` : (type ?? "any");
  });
  return [...new Set(names)].join(", ");
}

/** A row for each key beneath `schema`. A list's items and a map's entries are `[]` and `*`. */
function rowsOf(schema: Schema, path = ""): string[][] {
  return branches(schema).flatMap(({ properties = {}, required = [], items, additionalProperties }) => [
    ...Object.entries(properties).flatMap(([name, value]) => {
      const [inner = {}] = asSchema(value);
      const key = path ? `${path}.${name}` : name;
      const beneath = rowsOf(inner, key);
      if (beneath.length && !inner.description) return beneath;
      const given = JSON.stringify(inner.default)?.replace(/^(\{\}|\[\])$/, "");
      const standard = required.includes(name) ? "required" : given ? code(given) : "";
      const row = [code(key), typeOf(inner), standard, cell(inner.description)];
      // The entries of a list of models repeat the keys beside the list.
      return /\.(fallback_)?models$|^model_profiles\.\*\./.test(key) ? [row] : [row, ...beneath];
    }),
    ...asSchema(items).flatMap((item) => rowsOf(item, `${path}[]`)),
    ...asSchema(additionalProperties).flatMap((entry) => rowsOf(entry, `${path}.*`)),
  ]);
}

function toolSection({ name, description, input, summary }: Tool): string {
  const rows = rowsOf(jsonSchemaOf(input));
  return [
    `### ${code(name)}${summary ? " (gateway)" : ""}`,
    description.trim().replace(/^/gm, "> ").replace(/ +$/gm, "").replaceAll("<", "&lt;"),
    ...(rows.length ? [table(["Argument", "Type", "Default", "Meaning"], rows)] : []),
  ].join("\n\n");
}

// Belay on a host that can do everything, once with todos and once with the task list that replaces them.
const sandbox = new Sandbox("");
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, sandbox.env);
const belays = [false, true].map((task_system) => {
  const settings = { ...OPTIONAL_PARTS, experimental: { task_system } };
  sandbox.write(join(sandbox.home, ".config/belay/belay.jsonc"), JSON.stringify(settings));
  const can = { ...bareHost.can, todoTool: false, goalCommand: false, fileTools: true, wake: true, children: true };
  return new Belay(sandbox.home, features, { ...bareHost, can });
});
await Promise.all(belays.map((belay) => belay.dispose()));
sandbox.remove();

function all<Item extends { name: string }>(itemsOf: (belay: Belay) => Item[]): Item[] {
  const byName = new Map(belays.flatMap(itemsOf).map((item) => [item.name, item]));
  return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
const names = (items: { name: string }[]): string => `${items.map(({ name }) => code(name)).join(", ")}.`;
const described = (head: string, items: { name: string; description: string }[]): string =>
  table(
    [head, "Description"],
    items.map(({ name, description }) => [code(name), cell(description)]),
  );

const page = [
  "# Reference",
  "`npm run reference` writes this page from the code. [Configuration](config.md) says where the settings go.",
  "## Settings",
  `A \`*\` stands for any name. In a repository's own files, these wait for \`belay trust\`: ${names(
    features.flatMap(({ needsTrust = [] }) => needsTrust.map((name) => ({ name }))),
  )}`,
  table(["Key", "Type", "Default", "Meaning"], rowsOf(jsonSchemaOf(configSchema(features)))),
  "## Features and hooks",
  `For \`disabled_features\`: ${names(all(() => features))}`,
  `For \`disabled_hooks\`: ${names(all((belay) => belay.dispatcher.hooks))}`,
  "## Agents",
  described(
    "Agent",
    all((belay) => belay.kit.agents),
  ),
  "## Slash commands",
  described(
    "Command",
    all((belay) => belay.kit.commands),
  ),
  "## Tools",
  "Each is quoted as the model sees it. Those marked gateway are called through the `belay` tool, unless `direct_tools`\nlists them. Some need a setting, or a [host](hosts.md) that can run them.",
  ...all((belay) => [...belay.kit.tools, ...belay.kit.rareTools]).map(toolSection),
];
writeFileSync("docs/reference.md", `${page.join("\n\n")}\n`);
