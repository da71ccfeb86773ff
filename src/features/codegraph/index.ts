import { homedir } from "node:os";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { contains } from "../../core/system/paths.ts";
import { messageOf } from "../../core/text.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import {
  disabledAsMcp,
  findTarget,
  LanguageServers,
  openPath,
  Questions,
  type TargetArguments,
  targetArguments,
} from "../lsp/index.ts";
import { callees, callers, impact } from "./answers.ts";
import { graphByServer } from "./by-server.ts";
import { graphBySyntax } from "./by-syntax.ts";
import type { Graph } from "./graph.ts";
import { outline } from "./outline.ts";

const SUMMARY = "call graph of {symbol}";

function tools(belay: Belay): Tool[] {
  const servers = new LanguageServers(belay);

  async function answer(
    args: TargetArguments,
    context: ToolContext,
    question: (graph: Graph) => Promise<string>,
  ): Promise<string> {
    const target = await findTarget(belay, context, args);
    const from = async (graph: Graph): Promise<string> =>
      `${(await question(graph)).trim()}\nAnswered by ${graph.source}.`;
    try {
      return await from(await graphByServer(new Questions(servers, context, target.file), target));
    } catch (error) {
      context.signal.throwIfAborted();
      return `${await from(await graphBySyntax(belay.root, target, context.signal))} ${messageOf(error)}`;
    }
  }

  return [
    defineTool({
      name: "codegraph_callers",
      summary: SUMMARY,
      description: "Shows each call of a function.",
      input: z.object(targetArguments),
      execute: (args, context) => answer(args, context, (graph) => callers(belay, context, graph)),
    }),
    defineTool({
      name: "codegraph_callees",
      summary: SUMMARY,
      description: "Shows what a function calls.",
      input: z.object(targetArguments),
      execute: (args, context) => answer(args, context, (graph) => callees(belay, context, graph)),
    }),
    defineTool({
      name: "codegraph_impact",
      summary: SUMMARY,
      description: "Shows what a change to a symbol can reach: its callers, their callers and so on.",
      input: z.object({ ...targetArguments, depth: z.int().min(1).max(10).default(3) }),
      execute: (args, context) => answer(args, context, (graph) => impact(belay, context, graph, args.depth)),
    }),
    defineTool({
      name: "codegraph_outline",
      summary: "signatures in a file or folder {filePath}",
      description: "Lists the definitions of a file or folder, in as much detail as fits.",
      input: z.object({ filePath: z.string().default("."), maxTokens: z.int().min(100).max(20_000).default(2000) }),
      execute: async ({ filePath, maxTokens }, context) =>
        outline(belay, context, await openPath(belay, context, filePath), maxTokens),
    }),
  ];
}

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
    const excluded = excluded_roots.some((folder) => contains(folder.replace(/^~(?=\/|$)/, homedir()), belay.root));
    return { tools: enabled && !excluded ? tools(belay) : [] };
  },
});
