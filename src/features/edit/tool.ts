import { resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "../../core/tools/tool.ts";
import { fill, messageOf } from "../../core/util/text.ts";
import { measureBlocks } from "./blocks.ts";
import { reviseByAnchors } from "./by-anchors.ts";
import { reviseByText } from "./by-text.ts";
import { changeFiles, type FilePlan } from "./change-files.ts";
import { type Revision, serialize } from "./document.ts";
import description from "./edit.md";
import { Refusal } from "./refusal.ts";
import { describeChanges, describeDoubling, describeRefusal, type Written } from "./reply.ts";
import { type EditRequest, mendRequest, requestSchema } from "./request.ts";
import { usesAnchors } from "./settings.ts";
import type { View } from "./view.ts";
import { viewOf } from "./views.ts";

interface Draft {
  before: Buffer;
  after: Buffer;
  revision: Revision;
}

export function editTool(belay: Belay): Tool {
  const { fileArgument } = belay.host.can;
  return defineTool({
    name: "edit",
    description: fill(description),
    input: requestSchema(fileArgument),
    mend: (args) => mendRequest(args, fileArgument),
    execute: (request, context) => editFile(belay, context, request),
  });
}

async function editFile(belay: Belay, context: ToolContext, request: EditRequest): Promise<ToolResult> {
  const path = resolve(belay.directory, String(request[belay.host.can.fileArgument]));
  const view = viewOf(belay, context.session, path);
  const anchored = usesAnchors(belay, context.session);
  let draft!: Draft;
  let written!: Written;
  const plan: FilePlan = {
    path,
    async change(content) {
      try {
        draft = await draftEdit(view, path, content, request);
        return draft.after;
      } catch (error) {
        // The reason tells what the file holds.
        await context.permit({ kind: "read", path });
        const showsLines = error instanceof Refusal && (anchored || request.edits);
        throw new Error(describeRefusal(view, messageOf(error), showsLines ? error.lines : []));
      }
    },
    written() {
      // A parallel call may have moved the view to another state.
      view.sync(draft.before);
      const [{ lines }, seen] = [view.document, view.seenLines()];
      view.advance(draft.after, draft.revision.document, draft.revision.origins);
      written = { ...draft.revision, formerLines: lines, seen, ids: view.ids };
    },
    formatted: (content) => view.sync(content),
  };
  const diffs = await changeFiles(belay, context, [plan]);

  const reply = [view.ids === written.ids ? "Edited." : "Edited, then formatted."];
  // A match within a line that the model has not seen is no leave to read the rest of that line.
  if (anchored && (request.edits || !changesUnseenLine(written))) reply.push(describeChanges(view, written));
  if (request.edits) reply.push(...describeDoubling(written));
  return { output: reply.filter(Boolean).join("\n"), diffs };
}

async function draftEdit(view: View, path: string, content: Buffer | undefined, request: EditRequest): Promise<Draft> {
  const { edits, oldString = "", newString = "", replaceAll } = request;
  if (!content && (oldString || edits?.some(({ pos }) => pos))) throw new Error(`${path} does not exist.`);
  const before = content ?? Buffer.alloc(0);
  view.sync(before);
  const revision = edits
    ? reviseByAnchors(view, await measureBlocks(view, path, edits))
    : reviseByText(view, oldString, newString, replaceAll);
  const after = serialize(revision.document);
  if (content?.equals(after)) throw new Error("The file already reads like that.");
  return { before, after, revision };
}

function changesUnseenLine({ origins, seen }: Written): boolean {
  const kept = new Set(origins);
  return seen.some((wasSeen, index) => !wasSeen && !kept.has(index));
}
