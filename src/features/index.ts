import type { Feature } from "../core/feature.ts";
import { agents } from "./agents/index.ts";
import { budgets } from "./budgets/index.ts";
import { claudeCode } from "./claude-code/index.ts";
import { codegraph } from "./codegraph/index.ts";
import { commands } from "./commands/index.ts";
import { comments } from "./comments/index.ts";
import { edit } from "./edit/index.ts";
import { fallback } from "./fallback/index.ts";
import { gitBash } from "./git-bash/index.ts";
import { goal } from "./goal/index.ts";
import { history } from "./history/index.ts";
import { keywords } from "./keywords/index.ts";
import { lean } from "./lean/index.ts";
import { longSessions } from "./long-sessions/index.ts";
import { lsp } from "./lsp/index.ts";
import { mcp } from "./mcp/index.ts";
import { models } from "./models/index.ts";
import { monitors } from "./monitors/index.ts";
import { notifications } from "./notifications/index.ts";
import { plans } from "./plans/index.ts";
import { rules } from "./rules/index.ts";
import { skills } from "./skills/index.ts";
import { structural } from "./structural/index.ts";
import { taskList } from "./task-list/index.ts";
import { tasks } from "./tasks/index.ts";
import { teams } from "./teams/index.ts";
import { terminals } from "./terminals/index.ts";
import { panes } from "./tmux/index.ts";
import { todos } from "./todos/index.ts";
import { tracing } from "./tracing/index.ts";
import { watch } from "./watch/index.ts";
import { webfetch } from "./webfetch/index.ts";
import { workers } from "./workers/index.ts";
import { worktrees } from "./worktrees/index.ts";

/** Every feature. Hooks run in this order. */
export const features: Feature[] = [
  // First, so that a run can be seen and stopped while slower hooks are at work.
  watch,
  tracing,
  // Before any feature that changes a description, so that it meets the host's own words.
  lean,
  // Before any guard, so that it also counts the calls that they deny.
  tasks,
  // Before any hook that looks at the paths of a call, which it may move.
  worktrees,
  agents,
  models,
  // After the routing, whose choice it may pass over.
  fallback,
  budgets,
  workers,
  // Before any hook that changes what a read shows.
  edit,
  comments,
  lsp,
  structural,
  codegraph,
  // Before the goal, whose checks must see what a Stop hook changes.
  claudeCode,
  // Before the goal, which briefs the model on a goal that a keyword has just started.
  keywords,
  goal,
  plans,
  todos,
  taskList,
  // After the tasks, which close what died with an earlier host, and the budgets, which each prompt renews.
  teams,
  rules,
  skills,
  // After the goal, whose verdict it passes on.
  notifications,
  mcp,
  history,
  terminals,
  monitors,
  panes,
  gitBash,
  webfetch,
  // Last, so that it cuts and measures a result as the model would get it.
  longSessions,
  // Last, so that no file takes the name of another feature's command.
  commands,
];
