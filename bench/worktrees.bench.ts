import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { terminals } from "../src/features/terminals/index.ts";
import { merge, Worktrees, worktrees } from "../src/features/worktrees/index.ts";
import { tempProject } from "../test/harness/in-process/index.ts";
import { report, timed, timedRuns } from "./report.ts";

const RUNS = 3;

const filesIn = (folder, amount) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, index) => [`${folder}/${index % 200}/${index}.js`, `// ${index}\n`]),
  );

test.each([200, 2000])("a worktree of %i files, and five times as many in its dependencies", async (size) => {
  const project = tempProject({
    ".gitignore": "node_modules/\n",
    ...filesIn("src", size),
    ...filesIn("node_modules", size * 5),
  });
  await project.commit();
  const all = new Worktrees(project.open([worktrees]).belay);
  const [making, merging] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    let worktree = null;
    making.push(await timed(async () => (worktree = await all.create())));
    writeFileSync(join(worktree.folder, "new.txt"), `${run}`);
    merging.push(await timed(() => merge(all, worktree, { checks: [], signal: new AbortController().signal })));
    expect(project.read("new.txt")).toBe(`${run}`);
  }
  report(`making a worktree of ${size} files`, making);
  report(`merging one of ${size} files`, merging);
});

test("a line to a terminal, and its answer", async () => {
  const { call } = tempProject().open([terminals]);
  await call("interactive_bash", { tmux_command: "new-session 'bash --norc'", wait_for: "bash-" });
  const samples = await timedRuns(10, async (run) => {
    const args = { tmux_command: `send-keys 'echo $((100+${run}))' Enter`, wait_for: `${100 + run}` };
    expect(await call("interactive_bash", args)).not.toContain("did not appear");
  });
  report("a line to a terminal, and its answer", samples);
});
