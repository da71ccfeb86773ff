import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { contains, expandHome } from "../../core/system/paths.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { messageOf } from "../../core/util/text.ts";
import { type FileAccess, withAccess } from "../edit/index.ts";
import { disabledAsMcp, findTarget, Questions, type TargetArguments, targetArguments } from "../lsp/index.ts";
import { callees, callers, impact } from "./answers.ts";
import { graphByServer } from "./by-server.ts";
import { graphBySyntax } from "./by-syntax.ts";
import type { Graph } from "./graph.ts";
import { outline } from "./outline.ts";

const SUMMARY = "call graph of {symbol}";

type Question = (access: FileAccess, graph: Graph) => Promise<string>;

/** Puts a question to the language server's graph or, where that fails, to the graph from syntax. */
async function answer(access: FileAccess, args: TargetArguments, question: Question): Promise<string> {
  const { signal } = access.context;
  const target = await findTarget(access, args);
  const from = async (graph: Graph): Promise<string> =>
    `${(await question(access, graph)).trim()}\nAnswered by ${graph.source}.`;
  try {
    return await from(await graphByServer(new Questions(access, target.file), target));
  } catch (error) {
    signal.throwIfAborted();
    return `${await from(await graphBySyntax(access.root, target, signal))} ${messageOf(error)}`;
  }
}

const tools = (belay: Belay): Tool[] => [
  defineTool({
    name: "codegraph_callers",
    summary: SUMMARY,
    description: "Shows each call of a function.",
    input: z.object(targetArguments),
    execute: withAccess(belay, (access, args) => answer(access, args, callers)),
  }),
  defineTool({
    name: "codegraph_callees",
    summary: SUMMARY,
    description: "Shows what a function calls.",
    input: z.object(targetArguments),
    execute: withAccess(belay, (access, args) => answer(access, args, callees)),
  }),
  defineTool({
    name: "codegraph_impact",
    summary: SUMMARY,
    description: "Shows what a change to a symbol can reach: its callers, their callers and so on.",
    input: z.object({ ...targetArguments, depth: z.int().min(1).max(10).default(3) }),
    execute: withAccess(belay, (access, args) => answer(access, args, (_, graph) => impact(access, graph, args.depth))),
  }),
  defineTool({
    name: "codegraph_outline",
    summary: "signatures in a file or folder {filePath}",
    description: "Lists the definitions of a file or folder, in as much detail as fits.",
    input: z.object({ filePath: z.string().default("."), maxTokens: z.int().min(100).max(20_000).default(2000) }),
    execute: withAccess(belay, async (access, { filePath, maxTokens }) =>
      outline(access, await access.open(filePath), maxTokens),
    ),
  }),
];

export const codegraph = defineFeature({
  name: "codegraph",
  config: {
    codegraph: section({
      enabled: z.boolean().default(true).describe("Offer the call-graph tools."),
      excluded_roots: z.array(z.string()).default([]).describe("Folders whose projects do without them."),
    }),
  },
  fromIncumbent: disabledAsMcp("codegraph"),
  setup(belay, { codegraph: { enabled, excluded_roots } }) {
    const excluded = excluded_roots.some((folder) => contains(expandHome(folder), belay.root));
    return { tools: enabled && !excluded ? tools(belay) : [] };
  },
});
