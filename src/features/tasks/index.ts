import { defineFeature } from "../../core/feature.ts";
import { backgroundTools } from "./background-tools.ts";
import { supervision } from "./hooks.ts";
import { lookAtTool } from "./look-at.ts";
import { runawayGuard } from "./runaway.ts";
import { taskSettings } from "./settings.ts";
import { supervisorOf } from "./supervisor.ts";
import { taskTool } from "./task-tool.ts";

export { type Assignment, assign, modelFor } from "./assignment.ts";
export { page, report } from "./report.ts";
export type { Supervisor } from "./supervisor.ts";
export { isOpen, type Task, taskRecords } from "./task.ts";
export { supervisorOf };

export const tasks = defineFeature({
  name: "tasks",
  config: taskSettings,
  setup(belay, { background_task }) {
    if (!belay.host.can.children) return {};
    const supervisor = supervisorOf(belay);
    return {
      hooks: [supervision(belay, supervisor), runawayGuard(belay, supervisor, background_task)],
      tools: [taskTool(belay, supervisor), ...backgroundTools(belay, supervisor), lookAtTool(belay, supervisor)],
      dispose: () => supervisor.cancelAll("The host was shut down."),
    };
  },
});
