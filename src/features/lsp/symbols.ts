import { pathToFileURL } from "node:url";
import type { DocumentSymbol, SymbolInformation } from "vscode-languageserver-protocol";
import type { FileAccess, Hit } from "../edit/index.ts";
import { Questions } from "./questions.ts";
import { hitOf } from "./target.ts";

/** SymbolKinds whose children are local: method, constructor, function, variable and constant. */
const CLOSED_KINDS = [6, 9, 12, 13, 14];

type AnySymbol = DocumentSymbol | SymbolInformation;

/** The symbols of a file whose names hold `query`. Local ones count only where there is a query. */
export async function symbolsOfFile(access: FileAccess, file: string, query: string): Promise<Hit[]> {
  const params = { textDocument: { uri: pathToFileURL(file).href } };
  const found = await new Questions(access, file).ask<AnySymbol[]>("textDocument/documentSymbol", params);
  const flatten = (symbol: AnySymbol): Hit[] => {
    const isWanted = symbol.name.toLowerCase().includes(query.toLowerCase());
    if ("location" in symbol) return isWanted ? [hitOf(symbol.location)] : [];
    const members = CLOSED_KINDS.includes(symbol.kind) && !query ? [] : (symbol.children ?? []).flatMap(flatten);
    return isWanted ? [{ file, line: symbol.selectionRange.start.line + 1 }, ...members] : members;
  };
  return (found ?? []).flatMap(flatten);
}

/** What the server of `file` finds for `query` in its whole workspace. */
export async function symbolsOfWorkspace(access: FileAccess, file: string, query: string): Promise<Hit[]> {
  if (!query) throw new Error("A search of the workspace needs a `query`.");
  const found = await new Questions(access, file).ask<SymbolInformation[]>("workspace/symbol", { query }, query);
  return (found ?? []).map(({ location }) => hitOf(location));
}
