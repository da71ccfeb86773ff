import * as z from "zod";
import { type Settings, section } from "../../core/config/schema.ts";

export const tmuxSettings = {
  tmux: section({
    enabled: z.boolean().default(false).describe("Show each child in a tmux pane."),
    layout: z
      .enum(["main-vertical", "main-horizontal", "tiled", "even-horizontal", "even-vertical"])
      .default("main-vertical")
      .describe("How the panes are arranged."),
    main_pane_size: z
      .number()
      .min(20)
      .max(80)
      .default(60)
      .describe("Your pane's share in a main-* layout, in percent."),
    main_pane_min_width: z.int().min(1).default(120).describe("The fewest columns that your pane is left with."),
    agent_pane_min_width: z.int().min(1).default(40).describe("The fewest columns of an agent's pane."),
    isolation: z
      .enum(["inline", "window", "session"])
      .default("inline")
      .describe("Whether the panes go beside yours, in a window of their own or in a tmux session of their own."),
  }),
};

export type PaneSettings = Settings<typeof tmuxSettings>["tmux"];
