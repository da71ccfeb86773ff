import { existsSync } from "node:fs";
import { type Json, JsoncError, parseJsonc } from "../config/jsonc.ts";
import type { Project } from "../project.ts";
import { readText } from "../system/files.ts";
import { messageOf } from "../util/text.ts";
import { checkConfined, type Place, type Report } from "./prompt-files.ts";

/** Another tool's JSON file, if it is there. One that is broken, or leads out of the repository, is reported. */
export function readJson({ root }: Project, { path, fromRepository }: Place, report: Report): Json | undefined {
  try {
    if (!existsSync(path)) return undefined;
    if (fromRepository) checkConfined(root, path);
    return parseJsonc(readText(path) ?? "").value;
  } catch (error) {
    report(`${path}${error instanceof JsoncError ? `:${error.line}` : ""} is skipped: ${messageOf(error)}.`);
    return undefined;
  }
}
