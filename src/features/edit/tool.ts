import { resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { fill, messageOf } from "../../core/text.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "../../core/tools/tool.ts";
import { measureBlocks } from "./blocks.ts";
import { reviseByAnchors } from "./by-anchors.ts";
import { reviseByText } from "./by-text.ts";
import { changeFiles } from "./change-files.ts";
import { type Revision, serialize } from "./document.ts";
import description from "./edit.md";
import { Refusal } from "./refusal.ts";
import { describeChanges, describeDoubling, describeRefusal } from "./reply.ts";
import { type EditRequest, mendRequest, requestSchema } from "./request.ts";
import { usesAnchors } from "./settings.ts";
import type { View } from "./view.ts";
import { viewOf } from "./views.ts";

export function editTool(belay: Belay): Tool {
  const { fileArgument } = belay.host.can;
  return defineTool({
    name: "edit",
    description: fill(description),
    input: requestSchema(fileArgument),
    mend: (args) => mendRequest(args, fileArgument),
    execute: (request, context) =>
      editFile(belay, context, resolve(belay.directory, String(request[fileArgument])), request),
  });
}

async function revise(
  view: View,
  path: string,
  { edits, oldString = "", newString = "", replaceAll }: EditRequest,
): Promise<Revision> {
  return edits
    ? reviseByAnchors(view, await measureBlocks(view, path, edits))
    : reviseByText(view, oldString, newString, replaceAll);
}

async function editFile(belay: Belay, context: ToolContext, path: string, request: EditRequest): Promise<ToolResult> {
  const view = viewOf(belay, context.session, path);
  const anchored = usesAnchors(belay, context.session);
  let plan!: { before: Buffer; after: Buffer; revision: Revision; notes: string[] };
  let reply = (): string[] => [];

  async function change(content: Buffer | undefined): Promise<Buffer> {
    const before = content ?? Buffer.alloc(0);
    try {
      if (!content && (request.oldString || request.edits?.some(({ pos }) => pos))) {
        throw new Error(`${path} does not exist.`);
      }
      view.sync(before);
      const { lines } = view.document;
      const revision = await revise(view, path, request);
      const after = serialize(revision.document);
      if (content?.equals(after)) throw new Error("The file already reads like that.");
      plan = { before, after, revision, notes: request.edits ? describeDoubling(lines, revision) : [] };
      return after;
    } catch (error) {
      // The reason tells what the file holds.
      await context.permit({ kind: "read", path });
      const { message, lines } = error instanceof Refusal ? error : new Refusal(messageOf(error));
      throw new Error(describeRefusal(view, message, anchored || request.edits ? lines : []));
    }
  }

  function written(): void {
    const { before, after, revision, notes } = plan;
    view.sync(before);
    const seen = view.seenLines();
    view.advance(after, revision.document, revision.origins);
    const { ids } = view;
    // A match within a line that the model has not seen is no leave to read the rest of that line.
    const kept = new Set(request.edits ? [] : revision.origins);
    const mayShow = request.edits || seen.every((wasSeen, index) => wasSeen || kept.has(index));
    reply = () => {
      const lines = mayShow && anchored ? describeChanges(view, revision, ids, seen) : "";
      return [view.ids === ids ? "Edited." : "Edited, then formatted.", lines, ...notes];
    };
  }

  const diffs = await changeFiles(belay, context, [
    { path, change, written, formatted: (content) => view.sync(content) },
  ]);
  return { output: reply().filter(Boolean).join("\n"), diffs };
}
