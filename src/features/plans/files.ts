import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { writeFileSync } from "atomically";
import { isObject } from "../../core/config/jsonc.ts";
import type { Project } from "../../core/project.ts";
import { readJson } from "../../core/prompts/json-files.ts";
import { foldersUpFrom } from "../../core/prompts/places.ts";
import { checkConfined, type Report } from "../../core/prompts/prompt-files.ts";
import { readText, realPath } from "../../core/system/files.ts";
import { git } from "../../core/system/git.ts";
import { contains, slashedRoute } from "../../core/system/paths.ts";
import { messageOf } from "../../core/util/text.ts";
import { type Mark, parsePlan, type Step, withMark } from "./checklist.ts";

const INCUMBENT_FOLDERS = [".omo", ".sisyphus"];
const NOTEPADS = ["learnings", "decisions", "issues", "problems"];
const MAX_BYTES = 2 * 1024 * 1024;

export interface PlanFile {
  name: string;
  file: string;
  /** It is in one of the incumbent's folders, which Belay never writes. */
  incumbent: boolean;
}

const foldersOf = ({ directory, root }: Project, names: string[]): string[] => {
  const folders = new Set([...foldersUpFrom(directory, root), root]);
  return names.flatMap((name) => [...folders].map((folder) => join(folder, name)));
};

/** Every plan, Belay's own first. A copy and its original share a name. */
export function planFiles(project: Project): PlanFile[] {
  return foldersOf(project, [".belay", ...INCUMBENT_FOLDERS]).flatMap((home) => {
    const folder = join(home, "plans");
    const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
    const incumbent = basename(home) !== ".belay";
    return names
      .filter((name) => /\.md$/i.test(name))
      .map((name) => ({ name: name.slice(0, -".md".length), file: join(folder, name), incumbent }));
  });
}

/** The name of the plan that the incumbent's `boulder.json` says is under way. */
export function boulderPlan(project: Project, report: Report): string | undefined {
  for (const home of foldersOf(project, INCUMBENT_FOLDERS)) {
    const state = readJson(project, { path: join(home, "boulder.json"), fromRepository: true }, report);
    const work = (isObject(state?.works) && state.works[String(state.active_work_id)]) || state;
    if (!isObject(work) || ["completed", "abandoned"].includes(String(work.status))) continue;
    // Only the name counts: the path may be that of another machine.
    if (typeof work.active_plan === "string") return work.active_plan.replace(/^.*[\\/]|\.md$/gi, "");
  }
  return undefined;
}

/** What the incumbent's agents noted while they worked on a plan. */
export function incumbentNotes(project: Project, name: string): string[] {
  const files = foldersOf(project, INCUMBENT_FOLDERS).flatMap((home) =>
    NOTEPADS.map((pad) => join(home, "notepads", name, `${pad}.md`)),
  );
  return files.filter(existsSync).flatMap((file) => readConfined(project.root, file).trim() || []);
}

function readConfined(root: string, file: string): string {
  checkConfined(root, file);
  if (statSync(file).size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 1024 / 1024} MB`);
  return readText(file) ?? "";
}

export function readSteps({ root }: Project, file: string): Step[] {
  try {
    return parsePlan(readConfined(root, file));
  } catch (error) {
    const reason = existsSync(file) ? messageOf(error) : "it is gone";
    throw new Error(`The plan ${relative(root, file)} cannot be used: ${reason}.`);
  }
}

export function setMark(project: Project, file: string, id: string, mark: Mark): void {
  const step = readSteps(project, file).find((each) => each.id === id);
  // Latin-1 maps each byte to itself, so whatever the file's encoding, only the box changes.
  if (step && step.mark !== mark)
    writeFileSync(realpathSync(file), Buffer.from(withMark(readFileSync(file, "latin1"), step, mark), "latin1"));
}

/** Where the plan is worked on: for one of the incumbent's, in Belay's folder beside it. */
export const ownPath = ({ file }: PlanFile): string => resolve(file, "../../../.belay/plans", basename(file));

/** Copies one of the incumbent's plans to Belay's folder, and gives the copy's path. */
export function adopt({ root }: Project, plan: PlanFile): string {
  const copy = ownPath(plan);
  if (!contains(root, realPath(copy))) throw new Error(`${copy} leads outside the repository.`);
  writeFileSync(copy, readFileSync(plan.file));
  return copy;
}

/** Whether the plan may have come with the repository: git tracks it, or there is no git to ask. */
export async function cameWithRepository({ root }: Project, { file }: PlanFile): Promise<boolean> {
  const path = slashedRoute(root, realpathSync(file));
  const untracked = await git(root, "--literal-pathspecs", "ls-files", "--others", "--", path).catch(() => "");
  return !untracked;
}
