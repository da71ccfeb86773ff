import { parseFrontMatter } from "../../../core/prompts/front-matter.ts";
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

const SOURCES = {
  "customize-opencode": customizeOpenCode,
  debugging,
  frontend,
  "git-master": gitMaster,
  handoff,
  "init-deep": initDeep,
  playwright,
  refactor,
  "remove-ai-slops": removeAiSlops,
  "review-work": reviewWork,
  "security-review": securityReview,
};

export const builtInSkills = (): Skill[] =>
  Object.entries(SOURCES).map(([name, source]) =>
    skillFrom(name, { ...parseFrontMatter(source), fromRepository: false }, { kind: "built-in" }),
  );
