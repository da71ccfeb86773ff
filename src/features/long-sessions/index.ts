import * as z from "zod";
import { section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { preemptiveCompaction } from "./compaction.ts";
import { truncator } from "./output.ts";
import { nonInteractive } from "./shell.ts";

export { keepOutput } from "./output.ts";

export const longSessions = defineFeature({
  name: "long-sessions",
  config: {
    tool_output: section({
      max_bytes: z
        .int()
        .min(4000)
        .default(40_000)
        .describe("The size past which a tool's result is cut and kept in a file."),
    }),
    experimental: section({
      preemptive_compaction: z.boolean().default(true).describe("Summarise the history before the window is full."),
    }),
  },
  setup: (belay, { tool_output, experimental }) => ({
    hooks: [
      nonInteractive,
      truncator(belay.host, tool_output.max_bytes),
      ...(experimental.preemptive_compaction && belay.host.compact ? [preemptiveCompaction(belay)] : []),
    ],
  }),
});
