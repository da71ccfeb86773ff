import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "./server.ts";

/** A stand-in for OpenCode whose first start fails with `error` and a long stack. */
function failingOnce(error) {
  const cwd = mkdtempSync(join(tmpdir(), "belay-server-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "error"), `${error}\n${"    at run (bun:sqlite:318:19)\n".repeat(200)}`);
  const script = `#!/bin/sh
    echo start >> starts
    if [ -f error ]; then cat error >&2; rm error; exit 1; fi
    echo "server listening on http://127.0.0.1:1"; sleep 600`;
  writeFileSync(join(cwd, "opencode"), script, { mode: 0o755 });
  return { started: serve(join(cwd, "opencode"), { cwd }), starts: () => readFileSync(join(cwd, "starts"), "utf8") };
}

test.each([
  "Error: Unexpected error\n\ndatabase is locked",
  "EffectDrizzleQueryError: Failed query: \n CREATE TABLE `account_state` (",
])("a server that loses its database to another is started again: %j", async (error) => {
  const { url, stop } = await failingOnce(error).started;
  await stop();
  expect(url).toBe("http://127.0.0.1:1");
});

test("any other failure is reported at once, without its stack", async () => {
  const { started, starts } = failingOnce("Config is invalid");
  await expect(started).rejects.toThrow(/^OpenCode ended \(exit 1\)\. Config is invalid$/);
  expect(starts()).toBe("start\n");
});
