import * as z from "zod";
import { section } from "../../core/config/schema.ts";

export const goalSettings = {
  checks: z.array(z.string().trim().min(1)).default([]).describe("Commands that must pass before any goal is done."),
  goal: section({
    check_timeout_seconds: z.number().positive().max(86_400).default(600).describe("The time limit of each check."),
  }),
};
