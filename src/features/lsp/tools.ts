import type { Location, LocationLink } from "vscode-languageserver-protocol";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { count } from "../../core/util/text.ts";
import { withAccess } from "../edit/index.ts";
import { diagnose } from "./diagnose.ts";
import { recordDecision } from "./installing.ts";
import { Questions } from "./questions.ts";
import { rename } from "./rename.ts";
import { describeServers } from "./status.ts";
import { symbolsOfFile, symbolsOfWorkspace } from "./symbols.ts";
import { findTarget, hitOf, positionOf, targetArguments } from "./target.ts";

const AT_SYMBOL = "{filePath, symbol}, and {newName} to rename";
const OTHERS = "language servers {filePath}";
const SEVERITIES = { error: 1, warning: 2, information: 3, hint: 4, all: 4 };

export const lspTools = (belay: Belay): Tool[] => [
  defineTool({
    name: "lsp_goto_definition",
    summary: AT_SYMBOL,
    description: "Shows where a symbol is defined.",
    input: z.object(targetArguments),
    execute: withAccess(belay, async (access, args) => {
      const target = await findTarget(access, args);
      const questions = new Questions(access, target.file);
      const found = await questions.ask<Location | LocationLink[]>("textDocument/definition", positionOf(target));
      return (await access.list([found ?? []].flat().map(hitOf))) || `No definition of ${target.name}.`;
    }),
  }),
  defineTool({
    name: "lsp_find_references",
    summary: AT_SYMBOL,
    description: "Shows each use of a symbol.",
    input: z.object({ ...targetArguments, includeDeclaration: z.boolean().default(true) }),
    execute: withAccess(belay, async (access, { includeDeclaration, ...args }) => {
      const target = await findTarget(access, args);
      const questions = new Questions(access, target.file);
      const params = { ...positionOf(target), context: { includeDeclaration } };
      const found = (await questions.ask<Location[]>("textDocument/references", params, target.name)) ?? [];
      return `${count(found.length, "reference")} to ${target.name}.\n${await access.list(found.map(hitOf))}`.trim();
    }),
  }),
  defineTool({
    name: "lsp_prepare_rename",
    summary: AT_SYMBOL,
    description: "Says whether a symbol can be renamed.",
    input: z.object(targetArguments),
    execute: withAccess(belay, async (access, args) => {
      const target = await findTarget(access, args);
      const allowed = await new Questions(access, target.file).ask("textDocument/prepareRename", positionOf(target));
      return `${target.name} ${allowed ? "can" : "cannot"} be renamed.\n${await access.list([target])}`;
    }),
  }),
  defineTool({
    name: "lsp_rename",
    summary: AT_SYMBOL,
    description: "Renames a symbol in all files, or in none.",
    input: z.object({ ...targetArguments, newName: z.string().regex(/^\S+$/, "A name has no spaces") }),
    execute: withAccess(belay, async (access, args) => rename(access, await findTarget(access, args), args.newName)),
  }),
  defineTool({
    name: "lsp_diagnostics",
    summary: OTHERS,
    description: "Shows all problems of a file or folder. An edit reports its own new errors without this.",
    input: z.object({
      filePath: z.string().describe("A file or folder"),
      severity: z
        .enum(["error", "warning", "information", "hint", "all"])
        .default("warning")
        .describe("The mildest to show"),
    }),
    execute: withAccess(belay, async (access, { filePath, severity }) =>
      diagnose(access, await access.open(filePath), SEVERITIES[severity]),
    ),
  }),
  defineTool({
    name: "lsp_symbols",
    summary: OTHERS,
    description: "Lists the symbols of a file, or searches those of its workspace by name.",
    input: z.object({
      filePath: z.string(),
      scope: z.enum(["document", "workspace"]).default("document"),
      query: z.string().optional(),
      limit: z.int().min(1).max(1000).optional(),
    }),
    execute: withAccess(belay, async (access, { filePath, scope, query = "", limit }) => {
      const find = scope === "workspace" ? symbolsOfWorkspace : symbolsOfFile;
      const found = await find(access, await access.openFile(filePath), query);
      return (await access.list(found, limit)) || "No symbols.";
    }),
  }),
  defineTool({
    name: "lsp_status",
    summary: OTHERS,
    description: "Lists the project's language servers and their state.",
    input: z.object({}),
    execute: withAccess(belay, describeServers),
  }),
  defineTool({
    name: "lsp_install_decision",
    summary: OTHERS,
    description: "Remembers the user's own answer on installing a language server. It installs nothing.",
    input: z.object({ server_id: z.string(), decision: z.enum(["allowed", "declined"]) }),
    execute: async ({ server_id, decision }) => recordDecision(belay, { id: server_id, decision }),
  }),
];
