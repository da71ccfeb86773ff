import picomatch from "picomatch";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { modelName, type Session } from "../../core/session.ts";

export const editSettings = {
  hashline_edit: z
    .union([z.boolean(), z.record(z.string().min(1), z.boolean())])
    .default(true)
    .describe('Anchored reads and edits: on or off, or by model, as in {"*/qwen*": false}. The last match wins.'),
};

/** Whether a session's model is shown anchors. One that the host gives a patch tool is only when a pattern says so. */
export function usesAnchors(belay: Belay, { model }: Session): boolean {
  const setting = belay.config.read(editSettings).hashline_edit;
  if (!setting || !(belay.host.can.fileTools || belay.host.can.act) || belay.kit.disabledTools.includes("edit"))
    return false;
  if (!model) return true;
  const matches = (pattern: string): boolean =>
    [modelName(model), model.id].some((name) => picomatch.isMatch(name, pattern, { bash: true, nocase: true }));
  const chosen = setting === true ? undefined : Object.entries(setting).findLast(([pattern]) => matches(pattern));
  return chosen?.[1] ?? !belay.host.can.editsByPatch?.(model);
}
