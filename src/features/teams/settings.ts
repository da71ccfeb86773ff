import * as z from "zod";
import { type Settings, section } from "../../core/config/schema.ts";

const limit = (value: number, description: string, max = 2 ** 31 - 1): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(max).default(value).describe(description);

export const teamSettings = {
  team_mode: section({
    enabled: z.boolean().default(false).describe("Give agents the team_* tools."),
    tmux_visualization: z.boolean().default(false).describe("Show each member in a tmux pane."),
    max_members: limit(8, "How many members a team may have, besides its lead.", 8),
    max_parallel_members: limit(4, "How many members of a team may work at once.", 8),
    max_messages_per_run: limit(10_000, "How many messages a team may send."),
    max_member_turns: limit(500, "How many requests each member may make to its model."),
    max_wall_clock_minutes: z.number().positive().max(30_000).default(120).describe("How long a team may run."),
    message_payload_max_bytes: limit(32_768, "How large one message may be."),
    recipient_unread_max_bytes: limit(262_144, "How much unread mail one recipient may have."),
    base_dir: z.string().default("~/.omo").describe("A further folder whose teams folder holds the user's teams."),
  }),
};

export type TeamSettings = Settings<typeof teamSettings>["team_mode"];
