import { FrontMatter } from "../../../core/prompts/front-matter.ts";
import { type Skill, skillFrom } from "../skill.ts";
import customizeOpenCode from "./customize-opencode.md";
import debugging from "./debugging.md";
import frontend from "./frontend.md";
import gitMaster from "./git-master.md";
import handoff from "./handoff.md";
import initDeep from "./init-deep.md";
import playwright from "./playwright.md";
import refactor from "./refactor.md";
import removeAiSlops from "./remove-ai-slops.md";
import reviewWork from "./review-work.md";
import securityReview from "./security-review.md";

const SKILLS: [name: string, text: string, description: string, hint?: string][] = [
  ["customize-opencode", customizeOpenCode, "Change OpenCode's or Belay's own set-up"],
  ["debugging", debugging, "Find the cause of a bug, crash or flaky test"],
  ["frontend", frontend, "Design, build or polish a user interface"],
  ["git-master", gitMaster, "Commit, rebase, resolve conflicts or search history"],
  ["handoff", handoff, "Brief a new session on the work so far", "[goal of the next session]"],
  ["init-deep", initDeep, "Write or refresh layered AGENTS.md files", "[--create-new] [--max-depth=N]"],
  ["playwright", playwright, "Test or drive a page in a real browser"],
  [
    "refactor",
    refactor,
    "Restructure code without changing behaviour",
    "<target> [--scope=file|module|project] [--strategy=safe|aggressive]",
  ],
  ["remove-ai-slops", removeAiSlops, "Clean generated clutter out of a branch", "[paths or base branch]"],
  ["review-work", reviewWork, "Review a change for real defects", "[commit, branch, pull request or paths]"],
  ["security-review", securityReview, "Audit code for exploitable flaws", "[paths or base branch]"],
];

export const builtInSkills: Skill[] = SKILLS.map(([name, text, description, hint]) => {
  const frontMatter = new FrontMatter({ description, "argument-hint": hint });
  return skillFrom(name, { body: text.trim(), frontMatter, fromRepository: false }, { kind: "built-in" });
});
