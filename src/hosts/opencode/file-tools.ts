import type { Capabilities } from "../../core/host.ts";

/** Both versions choose between `edit` and their patch tool by the model's id. */
export const fileTools: Pick<Capabilities, "fileTools" | "editsByPatch"> = {
  fileTools: true,
  editsByPatch: ({ id }) => id.includes("gpt-") && !id.includes("gpt-4") && !id.includes("oss"),
};

/** A diff with the counts that the hosts show beside it. */
export function fileDiff(
  file: string,
  patch: string,
): { file: string; patch: string; additions: number; deletions: number } {
  const hunks = patch.slice(patch.indexOf("\n@@"));
  const count = (mark: string): number => hunks.split(`\n${mark}`).length - 1;
  return { file, patch, additions: count("+"), deletions: count("-") };
}
