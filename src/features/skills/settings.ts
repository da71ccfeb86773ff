import * as z from "zod";
import { nameList } from "../../core/config/schema.ts";

const source = z.union([z.string(), z.looseObject({ path: z.string(), glob: z.string().optional() })]);

const definition = z.looseObject({
  description: z.string().optional().describe("When to use the skill."),
  template: z.string().optional().describe("Its instructions."),
  from: z.string().optional().describe("A Markdown file that holds its instructions."),
  disable: z.boolean().optional().describe("Leave the skill out."),
});

const byName = z
  .object({
    sources: z.array(source).optional().describe("More folders of skills."),
    enable: z.array(z.string()).optional().describe("If set, the only skills to offer."),
    disable: z.array(z.string()).optional().describe("Skills to leave out."),
  })
  .catchall(z.union([z.boolean(), definition]));

export type Definition = z.infer<typeof definition>;
export type SkillsSetting = z.infer<typeof byName>;

export const skillSettings = {
  disabled_skills: nameList("Skills to leave out."),
  skills: z
    .union([z.array(z.string()), byName])
    .optional()
    .describe("The only skills to offer, or more folders of skills and skills defined by name."),
};

export const asObject = (setting: unknown): SkillsSetting =>
  (Array.isArray(setting) ? { enable: setting } : (setting ?? {})) as SkillsSetting;
