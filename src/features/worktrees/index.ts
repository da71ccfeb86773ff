import { defineFeature } from "../../core/feature.ts";
import { childWorktrees } from "./children.ts";
import { worktreeSettings } from "./settings.ts";

export { describeMerge, merge } from "./merge.ts";
export { type Worktree, Worktrees, worktreesFolder } from "./worktrees.ts";
export { childWorktrees, worktreeSettings };

export const worktrees = defineFeature({
  name: "worktrees",
  config: worktreeSettings,
  setup(belay) {
    if (!belay.host.can.children) return {};
    const children = childWorktrees(belay);
    return { hooks: [children.hook()], dispose: async () => void (await children.tidy()) };
  },
});
