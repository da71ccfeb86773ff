import { join } from "node:path";
import { expect, test } from "vitest";
import { Machine } from "../../test/harness/machine.ts";
import { fingerprint, Tree } from "./tree.ts";

test.for([true, false])("sees changes of content, and no others (git: %s)", async (inGit, { onTestFinished }) => {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  const root = join(machine.folder, "project");
  const sh = (script) => machine.start("/bin/sh", ["-c", script], { cwd: root }).done;
  machine.write(join(root, "a b.txt"), "1\n");
  machine.write(join(root, "gone"), "");
  if (inGit) await machine.commitAll(root);
  const tree = new Tree(root);
  const start = await tree.snapshot();

  await sh("echo 1 > 'a b.txt'");
  expect(fingerprint(await tree.snapshot())).toBe(fingerprint(start));
  await sh("echo 2 > 'a b.txt'; rm gone; mkdir new; echo > new/é");
  const changed = await tree.snapshot();
  expect(await tree.changes(start, changed)).toEqual(["a b.txt", "gone", "new/é"]);
  await sh("echo 3 > 'a b.txt'");
  expect(await tree.changes(changed, await tree.snapshot())).toEqual(["a b.txt"]);
  if (inGit) await machine.commitAll(root);
  expect(await tree.changes(start, await tree.snapshot())).toEqual(["a b.txt", "gone", "new/é"]);
});
