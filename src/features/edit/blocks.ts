import { messageOf } from "../../core/util/text.ts";
import { blockEnd } from "../syntax/index.ts";
import { toText } from "./document.ts";
import { Refusal } from "./refusal.ts";
import type { LineEdit } from "./request.ts";
import type { View } from "./view.ts";

/** An edit with, if it replaces a block, that block's number of lines. */
export type MeasuredEdit = LineEdit & { blockLines?: number };

/** An anchor that cannot be followed is left for the placing of the edit to refuse. */
export async function measureBlocks(view: View, path: string, edits: LineEdit[]): Promise<MeasuredEdit[]> {
  const measured: MeasuredEdit[] = [];
  for (const edit of edits) {
    const index = edit.op === "replace_block" ? (view.locate(edit.pos ?? "")?.index ?? -1) : -1;
    if (index < 0) measured.push(edit);
    else {
      const end = await blockEnd(path, toText(view.document.lines.join("\n")), index + 1).catch((error) => {
        throw new Refusal(`replace_block at ${edit.pos}: ${messageOf(error)}. Use replace with pos and end.`);
      });
      measured.push({ ...edit, blockLines: end - index });
    }
  }
  return measured;
}
