import type { Belay } from "../../core/belay.ts";
import { promptSetting } from "../../core/config/prompt-setting.ts";
import type { Hook } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import type { Session } from "../../core/session.ts";
import { paragraphs } from "../../core/util/text.ts";
import artistry from "./categories/artistry.md";
import deep from "./categories/deep.md";
import quick from "./categories/quick.md";
import ultrabrain from "./categories/ultrabrain.md";
import visual from "./categories/visual-engineering.md";
import writing from "./categories/writing.md";
import { CATEGORY_CHAINS } from "./chains.ts";
import { resolveFor } from "./routing.ts";
import { modelSettings } from "./settings.ts";

/** The agent that does every task that is given by category. */
export const CATEGORY_AGENT = "sisyphus-junior";

/** A kind of task, which decides the model. */
export interface Category {
  name: string;
  description: string;
  /** Text to add to the brief of each task in this category. May be empty. */
  prompt: string;
}

const BUILT_IN: Record<string, { description: string; prompt?: string }> = {
  quick: { description: "small, obvious edits", prompt: quick },
  deep: { description: "one open-ended goal, researched and finished alone", prompt: deep },
  ultrabrain: { description: "hard logic or design", prompt: ultrabrain },
  "visual-engineering": { description: "UI and styling", prompt: visual },
  artistry: { description: "work that needs an original idea", prompt: artistry },
  writing: { description: "docs and prose", prompt: writing },
  "unspecified-low": { description: "other light work" },
  "unspecified-high": { description: "other heavy work" },
};

/** The names of the built-in categories and the user's own, less those that are disabled. */
export function categoryNames(project: Project): string[] {
  const own = project.config.read(modelSettings).categories;
  return Object.keys({ ...BUILT_IN, ...own }).filter((name) => !own[name]?.disable);
}

export function categories(belay: Belay): Category[] {
  const own = belay.config.read(modelSettings).categories;
  return categoryNames(belay).map((name) => ({
    name,
    description: own[name]?.description ?? BUILT_IN[name]?.description ?? name,
    prompt: paragraphs(BUILT_IN[name]?.prompt?.trim(), promptSetting(belay, ["categories", name, "prompt_append"])),
  }));
}

const sentence = (list: Category[]): string =>
  list.length ? `Categories: ${list.map(({ name, description }) => `${name} (${description})`).join(", ")}.` : "";

/** The categories, for the description of a tool. */
export const describeCategories = (belay: Belay): string => sentence(categories(belay));

/** Takes the categories that lack a required model out of that description. Decided once, so that requests stay stable. */
export function categoryOffer(belay: Belay): { hook: Hook; describeTool(name: string, text: string): string } {
  let decided: Promise<void> | undefined;
  let lists = { all: "", offered: "" };
  async function decide(session: Session): Promise<void> {
    const all = categories(belay);
    const offered: Category[] = [];
    for (const category of all) {
      const need = { session, agent: CATEGORY_AGENT, category: category.name };
      const unmet = CATEGORY_CHAINS[category.name]?.requiresModel && (await resolveFor(belay, need)).unmet;
      if (!unmet) offered.push(category);
    }
    lists = { all: sentence(all), offered: sentence(offered) };
  }
  return {
    hook: { name: "category-offer", route: ({ session }) => (decided ??= decide(session)) },
    describeTool: (name, text) => (name === "task" ? text.replace(lists.all, () => lists.offered) : text),
  };
}
