import { basename, dirname } from "node:path";
import type { Hook } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { fill, messageOf } from "../../core/util/text.ts";
import { readSteps } from "./files.ts";
import formatPrompt from "./format.md";

const isPlan = (path: string): boolean =>
  /\.md$/i.test(path) && basename(dirname(path)) === "plans" && basename(dirname(dirname(path))) === ".belay";

/** Tells whoever writes a plan if Belay cannot read it. */
export const formatValidator = (project: Project): Hook => ({
  name: "plan-format-validator",
  afterTool({ changes }) {
    const file = changes.find(({ path, after }) => after !== undefined && isPlan(path))?.path;
    try {
      if (!file || readSteps(project, file).length) return undefined;
      return { context: `This plan has no steps yet. ${fill(formatPrompt)}` };
    } catch (error) {
      return { context: `${messageOf(error)} ${fill(formatPrompt)}` };
    }
  },
});
