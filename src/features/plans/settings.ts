import * as z from "zod";
import { section } from "../../core/config/schema.ts";

export const planSettings = {
  start_work: section({
    auto_commit: z.boolean().default(false).describe("Have each step of a plan committed once it is done."),
  }),
};
