import type {
  CallHierarchyIncomingCall,
  CallHierarchyItem,
  CallHierarchyOutgoingCall,
} from "vscode-languageserver-protocol";
import { pathOf, positionOf, type Questions, type Target, wordsOf } from "../lsp/index.ts";
import type { Call, Graph, Vertex } from "./graph.ts";

interface Item extends Vertex {
  item: CallHierarchyItem;
}

/** The SymbolKinds of a file and a module, which stand for code outside any function. */
const TOP_LEVEL_KINDS = [1, 2];

const vertexOf = (item: CallHierarchyItem): Item => ({
  item,
  name: TOP_LEVEL_KINDS.includes(item.kind) ? "" : item.name,
  file: pathOf(item.uri),
  line: item.selectionRange.start.line + 1,
});

/** The language server's call hierarchy. Throws if it has none for the target. */
export async function graphByServer(questions: Questions, target: Target): Promise<Graph<Item>> {
  const { id } = questions.launch;
  const [item] =
    (await questions.ask<CallHierarchyItem[]>("textDocument/prepareCallHierarchy", positionOf(target))) ?? [];
  if (!item) throw new Error(`${id} has no call hierarchy for ${target.name}.`);
  return {
    source: `the ${id} language server`,
    start: vertexOf(item),
    async callersOf(vertices) {
      const calls: Call<Item>[] = [];
      for (const { item, name } of vertices) {
        const word = wordsOf(name).at(-1)?.name;
        const found = await questions.ask<CallHierarchyIncomingCall[]>("callHierarchy/incomingCalls", { item }, word);
        for (const { from: caller, fromRanges } of found ?? []) {
          const from = vertexOf(caller);
          calls.push(...fromRanges.map(({ start }) => ({ from, file: from.file, line: start.line + 1 })));
        }
      }
      return calls;
    },
    async callees() {
      const found = await questions.ask<CallHierarchyOutgoingCall[]>("callHierarchy/outgoingCalls", { item });
      return (found ?? []).map(({ to }) => vertexOf(to));
    },
  };
}
