import type { HostModel } from "../../core/host.ts";
import { type ModelRef, modelName } from "../../core/session.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { oncePer } from "../../core/util/once-per.ts";

const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const LEVEL_SUFFIX = new RegExp(`^(.*?\\S)(?:[: ]\\s*|\\s*\\()(${LEVELS.join("|")}|none|auto)\\)?$`, "i");

export const sameModel = (a?: ModelRef, b?: ModelRef): boolean => Boolean(a && b && modelName(a) === modelName(b));

/** Takes the level off `id:high`, `id(high)`, `id high` or `id#variant`. */
export function splitLevel(text: string): { name: string; level?: string } {
  const [, name = text, level] = /^(.+)#(.+)$/.exec(text) ?? LEVEL_SUFFIX.exec(text) ?? [];
  return { name, level };
}

/** What an id says once spelling, word order, the vendor's prefix and the release date are set aside. */
function identity(id: string): string {
  const bare = id
    .toLowerCase()
    .replace(/^.*\/|^(?:[a-z]+\.)+(?=[a-z])/, "")
    .replace(/-v\d+:\d+$|@.*$/, "")
    .replace(/-(?:20\d{6}|20\d\d-\d\d-\d\d|latest)$/, "")
    .replace(/-preview(?:-\d\d-\d{2,4})?$/, "")
    .replace(/^k(?=\d)/, "kimi-k")
    .replace(/(?<=\d)p(?=\d)/, ".");
  const version = (bare.match(/\d+/g) ?? []).join(".").replace(/\.0$/, "");
  return `${(bare.match(/[a-z]+/g) ?? []).sort().join("-")} ${version}`;
}

const identityOf = oncePer((model: HostModel) => identity(model.id));

/** Each provider's best match for `id`: the id itself, else the undated one, else the newest. Never another version or tier. */
export function matches(models: HostModel[], id: string): HostModel[] {
  const wanted = identity(id);
  const found = models
    .filter((model) => identityOf(model) === wanted)
    .sort((a, b) => Number(b.id === id) - Number(a.id === id) || a.id.length - b.id.length || b.id.localeCompare(a.id));
  return distinctBy(found, ({ provider }) => provider);
}

/** The variant for `level`: itself, else the highest below it that the model has, else none. */
export function variantFor({ variants }: HostModel, level?: string): string | undefined {
  if (level === undefined || variants.includes(level)) return level;
  const rank = (name: string): number => LEVELS.indexOf(name.toLowerCase().replace(/^none$/, "off"));
  // Lowering never goes as far as no reasoning at all.
  const floor = rank(level) > 0 ? 1 : 0;
  return variants
    .filter((variant) => rank(variant) >= floor && rank(variant) <= rank(level))
    .sort((a, b) => rank(b) - rank(a))[0];
}

export type Family = "claude" | "gpt" | "gemini" | "kimi" | "other";

/** The family of a model, whoever serves it. */
export function familyOf(id: string): Family {
  if (/claude|opus|sonnet|haiku|fable/i.test(id)) return "claude";
  if (/gpt-(?!oss)|codex|(?:^|\/)o\d/i.test(id)) return "gpt";
  if (/gemini/i.test(id)) return "gemini";
  return /kimi|(?:^|\/)k\d/i.test(id) ? "kimi" : "other";
}
