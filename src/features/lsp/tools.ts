import { pathToFileURL } from "node:url";
import type { DocumentSymbol, Location, LocationLink, SymbolInformation } from "vscode-languageserver-protocol";
import * as z from "zod";
import { count, suggest } from "../../core/text.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { configuredServers } from "./configured.ts";
import { diagnose } from "./diagnose.ts";
import type { LanguageServers } from "./language-servers.ts";
import { type Hit, listHits, MAX_RESULTS, openPath } from "./listing.ts";
import { Questions } from "./questions.ts";
import { rename } from "./rename.ts";
import { describeServers } from "./status.ts";
import { findTarget, hitOf, positionOf, type Target, type TargetArguments, targetArguments } from "./target.ts";

const AT_SYMBOL = "{filePath, symbol}, and {newName} to rename";
const OTHERS = "language servers {filePath}";
const SEVERITIES = { error: 1, warning: 2, information: 3, hint: 4, all: 4 };
/** SymbolKinds whose children are local: method, constructor, function, variable and constant. */
const CLOSED_KINDS = [6, 9, 12, 13, 14];

export function lspTools(servers: LanguageServers): Tool[] {
  const { belay } = servers;
  const aim = async (args: TargetArguments, context: ToolContext): Promise<[Target, Questions]> => {
    const target = await findTarget(belay, context, args);
    return [target, new Questions(servers, context, target.file)];
  };

  return [
    defineTool({
      name: "lsp_goto_definition",
      summary: AT_SYMBOL,
      description: "Shows where a symbol is defined.",
      input: z.object(targetArguments),
      async execute(args, context) {
        const [target, questions] = await aim(args, context);
        const found = await questions.ask<Location | LocationLink[]>("textDocument/definition", positionOf(target));
        return (await listHits(belay, context, [found ?? []].flat().map(hitOf))) || `No definition of ${target.name}.`;
      },
    }),
    defineTool({
      name: "lsp_find_references",
      summary: AT_SYMBOL,
      description: "Shows each use of a symbol.",
      input: z.object({ ...targetArguments, includeDeclaration: z.boolean().default(true) }),
      async execute({ includeDeclaration, ...args }, context) {
        const [target, questions] = await aim(args, context);
        const params = { ...positionOf(target), context: { includeDeclaration } };
        const found = (await questions.ask<Location[]>("textDocument/references", params, target.name)) ?? [];
        return `${count(found.length, "reference")} to ${target.name}.\n${await listHits(belay, context, found.map(hitOf))}`.trim();
      },
    }),
    defineTool({
      name: "lsp_prepare_rename",
      summary: AT_SYMBOL,
      description: "Says whether a symbol can be renamed.",
      input: z.object(targetArguments),
      async execute(args, context) {
        const [target, questions] = await aim(args, context);
        const allowed = await questions.ask("textDocument/prepareRename", positionOf(target));
        return `${target.name} ${allowed ? "can" : "cannot"} be renamed.\n${await listHits(belay, context, [target])}`;
      },
    }),
    defineTool({
      name: "lsp_rename",
      summary: AT_SYMBOL,
      description: "Renames a symbol in all files, or in none.",
      input: z.object({ ...targetArguments, newName: z.string().regex(/^\S+$/, "A name has no spaces") }),
      async execute({ newName, ...args }, context) {
        const [target, questions] = await aim(args, context);
        return rename(belay, context, questions, target, newName);
      },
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
      execute: async ({ filePath, severity }, context) =>
        diagnose(servers, context, await openPath(belay, context, filePath), SEVERITIES[severity]),
    }),
    defineTool({
      name: "lsp_symbols",
      summary: OTHERS,
      description: "Lists the symbols of a file, or searches those of its workspace by name.",
      input: z.object({
        filePath: z.string(),
        scope: z.enum(["document", "workspace"]).default("document"),
        query: z.string().optional(),
        limit: z.int().min(1).max(1000).default(MAX_RESULTS),
      }),
      async execute({ filePath, scope, query = "", limit }, context) {
        if (scope === "workspace" && !query) throw new Error("A search of the workspace needs a `query`.");
        const file = await openPath(belay, context, filePath);
        const questions = new Questions(servers, context, file);
        const textDocument = { uri: pathToFileURL(file).href };
        const found = await (scope === "workspace"
          ? questions.ask<SymbolInformation[]>("workspace/symbol", { query }, query)
          : questions.ask<(DocumentSymbol | SymbolInformation)[]>("textDocument/documentSymbol", { textDocument }));
        const wanted = (name: string): boolean =>
          scope === "workspace" || name.toLowerCase().includes(query.toLowerCase());
        const flatten = (symbol: DocumentSymbol | SymbolInformation): Hit[] => {
          if ("location" in symbol) return wanted(symbol.name) ? [hitOf(symbol.location)] : [];
          const members = CLOSED_KINDS.includes(symbol.kind) && !query ? [] : (symbol.children ?? []).flatMap(flatten);
          return wanted(symbol.name) ? [{ file, line: symbol.selectionRange.start.line + 1 }, ...members] : members;
        };
        return (await listHits(belay, context, (found ?? []).flatMap(flatten), limit)) || "No symbols.";
      },
    }),
    defineTool({
      name: "lsp_status",
      summary: OTHERS,
      description: "Lists the project's language servers and their state.",
      input: z.object({}),
      execute: (_, { signal }) => describeServers(servers, signal),
    }),
    defineTool({
      name: "lsp_install_decision",
      summary: OTHERS,
      description: "Remembers the user's own answer on installing a language server. It installs nothing.",
      input: z.object({ server_id: z.string(), decision: z.enum(["allowed", "declined"]) }),
      async execute({ server_id: id, decision }) {
        const known = configuredServers(belay).servers;
        const server = known.find((candidate) => candidate.id === id);
        if (!server)
          throw new Error(
            `There is no server "${id}". ${suggest(
              id,
              known.map((other) => other.id),
            )}`,
          );
        servers.decisions.put(id, "", { id, decision });
        return decision === "allowed"
          ? `Remembered. To install: ${server.install ?? "see its manual"}`
          : "Remembered. Do not ask again.";
      },
    }),
  ];
}
