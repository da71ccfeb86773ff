import type { Belay } from "../../core/belay.ts";
import { isObject } from "../../core/config/jsonc.ts";
import { defineFeature, type Hook } from "../../core/feature.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { hostWriteLock } from "./host-write-lock.ts";
import { lineTools } from "./line-tools.ts";
import { readEnhancer } from "./read-enhancer.ts";
import { editSettings } from "./settings.ts";
import { editTool } from "./tool.ts";
import { forget } from "./views.ts";
import { writeGuard } from "./write-guard.ts";

export { formatHits, type Hit, resolveAnchor } from "./anchors.ts";
export { changeFiles } from "./change-files.ts";
export { changedLinesOf } from "./diff.ts";
export { type FileAccess, withAccess } from "./file-access.ts";
export { withLocks } from "./lock.ts";

function editTools(belay: Belay, setting: boolean | Record<string, boolean>): Tool[] {
  if (!setting) return [];
  const tool = editTool(belay);
  // A host hides any tool named `edit` from a model that it gives a patch tool.
  const spare = { ...tool, name: "edit_lines", summary: "edit by the anchors that read shows, if you have no edit" };
  const isNeeded = belay.host.can.editsByPatch && Object.values(setting).includes(true);
  return isNeeded ? [tool, spare] : [tool];
}

export const edit = defineFeature({
  name: "edit",
  config: editSettings,
  fromIncumbent(settings) {
    const { experimental } = settings;
    if (!isObject(experimental) || !("hashline_edit" in experimental)) return;
    settings.hashline_edit ??= experimental.hashline_edit;
    delete experimental.hashline_edit;
  },
  setup(belay, { hashline_edit }) {
    const cleanUp: Hook = { name: "anchor-clean-up", deleted: ({ session }) => forget(belay, session) };
    if (!belay.host.can.fileTools)
      return { hooks: [cleanUp], tools: hashline_edit && belay.host.can.act ? lineTools(belay) : [] };
    // The guard judges a write once it has the lock, and must see the host's own listing of a read.
    const hooks = [hostWriteLock(belay), writeGuard(belay), readEnhancer(belay), cleanUp];
    return { hooks, tools: editTools(belay, hashline_edit) };
  },
});
