import { resolve } from "node:path";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { currentView } from "./anchors.ts";
import { editTool } from "./tool.ts";

const PAGE_LINES = 500;
const summary = "read a file with an anchor on each line, and edit by anchor";

/** Anchored reading and editing beside the tools of a host that lets Belay change none of its own. */
export function lineTools(belay: Belay): Tool[] {
  const edit = editTool(belay);
  const read = defineTool({
    name: "read_lines",
    summary,
    description: `Shows \`limit\` lines of a file (${PAGE_LINES} by default) from line \`offset\`, with anchors for edit_lines.`,
    input: z.object({ path: z.string(), offset: z.int().min(1).default(1), limit: z.int().min(1).default(PAGE_LINES) }),
    async execute({ path, offset, limit }, { session, permit }) {
      const file = resolve(belay.directory, path);
      await permit({ kind: "read", path: file });
      const view = currentView(belay, session, file);
      const lines = view.show({ start: offset - 1, end: offset - 1 + limit });
      return [...lines, `(The file has ${view.document.lines.length} lines.)`].join("\n");
    },
  });
  const description = edit.description.replace("read and grep show", "read_lines shows");
  return [read, { ...edit, name: "edit_lines", summary, description }];
}
