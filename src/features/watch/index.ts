import * as z from "zod";
import { section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { changeLedger } from "./changes.ts";
import { runLedger } from "./runs.ts";
import { stopListener } from "./stop.ts";

export { type Run, Runs } from "./runs.ts";
export { stopRun } from "./stop.ts";

const watchSettings = {
  tui: section({
    sidebar: section({ enabled: z.boolean().default(true).describe("Show Belay in the host's sidebar.") }),
  }),
};

// A host needs neither of these to start.
export const loadLiveView = (): Promise<typeof import("./live.ts")> => import("./live.ts");
export const loadReports = (): Promise<typeof import("./report/formats.ts")> => import("./report/formats.ts");

export const watch = defineFeature({
  name: "watch",
  config: watchSettings,
  async sidebar(project, sessionId, screen) {
    const { enabled } = project.config.read(watchSettings).tui.sidebar;
    (await loadLiveView()).showLive(project, sessionId, enabled ? screen : { ...screen, draw() {} });
  },
  setup(belay) {
    const { hook, dispose } = stopListener(belay);
    return { hooks: [changeLedger(belay), hook, runLedger(belay)], dispose };
  },
});
