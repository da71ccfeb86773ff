import type { Access, Agent } from "../../core/feature.ts";
import type { ModelRef } from "../../core/session.ts";
import { type Family, familyOf } from "../models/index.ts";
import claude from "./families/claude.md";
import gemini from "./families/gemini.md";
import gpt from "./families/gpt.md";
import kimi from "./families/kimi.md";
import other from "./families/other.md";
import atlas from "./prompts/atlas.md";
import base from "./prompts/base.md";
import craft from "./prompts/craft.md";
import delegating from "./prompts/delegating.md";
import explore from "./prompts/explore.md";
import hephaestus from "./prompts/hephaestus.md";
import librarian from "./prompts/librarian.md";
import metis from "./prompts/metis.md";
import momus from "./prompts/momus.md";
import looker from "./prompts/multimodal-looker.md";
import oracle from "./prompts/oracle.md";
import prometheus from "./prompts/prometheus.md";
import sisyphus from "./prompts/sisyphus.md";
import junior from "./prompts/sisyphus-junior.md";

export interface Role {
  description: string;
  mode: Agent["mode"];
  access: Access;
  /** The parts of its prompt, before the base that all share. */
  brief: string[];
  /** The only agents that it may delegate to. Without a list, its access decides. */
  delegates?: string[];
  /** It has no tool but `read`. */
  onlyReads?: boolean;
}

const RESEARCHERS = ["explore", "librarian"];

function lead(description: string, ...brief: string[]): Role {
  return { description, mode: "primary", access: "write", brief };
}

function adviser(description: string, prompt: string, delegates: string[] = []): Role {
  return { description, mode: "subagent", access: "read", brief: [prompt], delegates };
}

export const ROLES: Record<string, Role> = {
  sisyphus: lead("Answers, or leads the work to a verified end", sisyphus, delegating, craft),
  hephaestus: lead("Takes a goal and works alone until it is met", hephaestus, craft),
  prometheus: { ...lead("Interviews you and writes a plan", prometheus), access: "plan" },
  atlas: lead("Carries out a plan through other agents", atlas, delegating),
  "sisyphus-junior": {
    description: "does one task",
    mode: "subagent",
    access: "write",
    brief: [junior, craft],
    delegates: [],
  },
  oracle: adviser("advises on hard bugs and design", oracle),
  librarian: adviser("researches outside docs and code", librarian),
  explore: adviser("searches this repository", explore),
  "multimodal-looker": { ...adviser("reads images and PDFs", looker), onlyReads: true },
  metis: adviser("finds gaps before planning", metis, RESEARCHERS),
  momus: adviser("reviews a written plan", momus, RESEARCHERS),
};

const FAMILIES: Record<Family, string> = { claude, gpt, gemini, kimi, other };

export const roster = (): Agent[] =>
  Object.entries(ROLES).map(([name, { description, mode, access, brief }]) => ({
    name,
    description,
    mode,
    access,
    prompt: [...brief, base].map((part) => part.trim()).join("\n\n"),
    guidance: (model: ModelRef) => FAMILIES[familyOf(model.id)].trim(),
  }));
