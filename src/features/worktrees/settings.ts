import * as z from "zod";
import { section } from "../../core/config/schema.ts";

export const worktreeSettings = {
  worktrees: section({
    include: z
      .array(z.string().min(1))
      .default(["node_modules", ".venv", "venv", "vendor", ".env", ".env.*"])
      .describe("Names of the ignored files and folders that a new worktree gets too. `*` is any text."),
    attempt_models: z
      .array(z.string().min(1))
      .default([])
      .describe("The models, as provider/id, that the attempts of `belay run --attempts` take in turn."),
  }),
};
