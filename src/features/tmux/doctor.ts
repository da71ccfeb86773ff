import type { Finding } from "../../core/feature.ts";
import { hasTmux, NO_TMUX } from "./tmux.ts";

export async function checkTmux(isWanted: boolean): Promise<Finding[]> {
  const fix = "Install tmux, or switch off tmux.enabled and team_mode.tmux_visualization.";
  return isWanted && !(await hasTmux()) ? [{ problem: NO_TMUX, fix }] : [];
}
