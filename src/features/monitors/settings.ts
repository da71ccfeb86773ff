import * as z from "zod";
import { type Settings, section } from "../../core/config/schema.ts";

const limit = (usual: number, description: string): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .default(usual)
    .describe(description);

export const monitorSettings = {
  monitor: section({
    enabled: z.boolean().default(true).describe("Give agents the monitor_* tools."),
    live_mode_enabled: z.boolean().default(false).describe("Let a monitor report in the middle of a turn."),
    max_monitors_per_session: limit(3, "How many monitors a session may run at once."),
    max_runtime_ms: limit(1_800_000, "When a monitor's command is ended."),
    max_reports: limit(20, "How often a monitor may report lines. After that it reports only its end."),
    batch_max_lines: limit(50, "How many lines a report holds."),
    batch_max_bytes: limit(16_384, "How many bytes of output a report holds."),
    flush_interval_ms: limit(1000, "The least time between two reports of a monitor."),
    ring_max_lines: limit(1000, "How many of its latest lines a monitor keeps."),
    line_max_bytes: limit(8192, "Where a line is cut."),
    pattern_max_length: limit(512, "The longest match_pattern."),
    allowed_commands: z.array(z.string()).optional().describe("If set, the only programs that a monitor may run."),
  }),
};

export type MonitorSettings = Settings<typeof monitorSettings>["monitor"];
