import { homedir } from "node:os";
import { join } from "node:path";

/** Where both versions keep output that they cut. Their default rules let every agent read it. */
export const outputFolder = (): string =>
  join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", "tool-output");
