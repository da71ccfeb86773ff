import { existsSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { socketPath } from "../../src/features/lsp/daemon/protocol.ts";
import { Desk, mockServer } from "./desk.ts";
import { mcpClient } from "./mcp-client.ts";

const FILES = { "a.mock": "one\nbad old\n", "b.mock": "two\n" };
const open = (mode, language_servers = {}) => Desk.open(FILES, { config: { lsp: mockServer(mode), language_servers } });
const check = (desk) => desk.call("lsp_diagnostics", { filePath: "b.mock" });
const CLEAN = "No problems in 1 checked file.";

/** Keeps the scripted server from answering, until the returned function is called. */
function hold(desk) {
  writeFileSync(join(desk.machine.home, "hold"), "");
  return () => rmSync(join(desk.machine.home, "hold"));
}
const asked = (desk) => expect.poll(() => existsSync(join(desk.machine.home, "asked"))).toBe(true);

describe("the daemon", () => {
  test("starts once for ten racing processes, behind a private socket", async () => {
    const desk = await open("pull");
    const clients = await Promise.all(Array.from({ length: 10 }, () => mcpClient(desk)));
    const answers = await Promise.all(clients.map((client) => client.call("lsp_diagnostics", { filePath: "b.mock" })));
    expect(answers).toEqual(Array(10).fill(CLEAN));
    expect([desk.processes("lsp-daemon").length, desk.processes("mock-server").length]).toEqual([1, 1]);
    expect(statSync(dirname(socketPath())).mode & 0o777).toBe(0o700);
    await Promise.all(clients.map((client) => client.close()));
  });

  test("many files that are read at once put no warning on the host's terminal", async () => {
    const desk = await open("pull");
    const warn = vi.spyOn(process, "emitWarning");
    onTestFinished(() => warn.mockRestore());
    await desk.hostTool("read", Array(12).fill("b.mock"));
    expect([await check(desk), warn.mock.calls]).toEqual([CLEAN, []]);
  });

  test.each(["its normal end", "SIGKILL"])(
    "leaves nothing once idle, when a client meets %s in mid-request",
    async (signal) => {
      const desk = await open("parent", { idle_seconds: 0.3 });
      hold(desk);
      const client = await mcpClient(desk);
      client.call("lsp_diagnostics", { filePath: "a.mock" }).catch(() => {});
      await asked(desk);
      expect(desk.processes("sleep 1000")).toHaveLength(1);
      if (signal === "SIGKILL") process.kill(client.pid, signal);
      else await client.close();
      await expect.poll(() => desk.processes()).toEqual([]);
    },
  );

  test("recovers from a crashed server, a killed daemon's socket and a frozen daemon", async () => {
    const desk = await open("pull");
    mkdirSync(dirname(socketPath()), { recursive: true });
    let strangers = 0;
    const otherVersion = createServer(() => strangers++).listen(join(dirname(socketPath()), "0.0.1.sock"));
    onTestFinished(() => void otherVersion.close());
    expect(await check(desk)).toBe(CLEAN);
    for (const [name, signal] of [
      ["mock-server", "SIGKILL"],
      ["lsp-daemon", "SIGKILL"],
      ["lsp-daemon", "SIGSTOP"],
    ]) {
      const [{ pid }] = desk.processes(name);
      process.kill(pid, signal);
      expect(await check(desk), `${name} ${signal}`).toBe(CLEAN);
      await expect.poll(() => desk.processes(name).map((other) => other.pid === pid)).toEqual([false]);
    }
    expect(strangers).toBe(0);
  });

  test("replaces a hung server", async () => {
    const desk = await open("pull", { timeout_seconds: 5 });
    const release = hold(desk);
    expect(await check(desk)).toMatch(/unavailable: mock timed out after 5 s/);
    release();
    expect(await check(desk)).toBe(CLEAN);
  });

  test("starts a server when a file is read, and nothing for a file without one", async () => {
    const desk = await open("pull");
    expect(await desk.patch({ "notes.txt": "bad", "a.py": "bad" })).toBe("");
    expect(desk.processes()).toEqual([]);
    await desk.hostTool("read", ["a.mock"]);
    await expect.poll(() => desk.processes("mock-server")).toHaveLength(1);
  });
});

describe("an edit's diagnostics", () => {
  test.each(["pull", "push", "unversioned"])(
    "are the new errors of the present text, from a server of the kind %s",
    async (mode) => {
      const desk = await open(mode);
      await desk.hostTool("read", ["a.mock"]);
      expect(await desk.replace("a.mock", "one", "bad new")).toMatch(
        /introduced 1 error:\na.mock\n1[a-z]{2} bad new\n {2}\^ error: It is bad$/,
      );
      expect(await desk.replace("a.mock", "bad new", "one\nmore")).toBe("");
      expect(await desk.patch({ "c.mock": "bad\nbad\n" })).toMatch(/introduced 2 errors/);
      expect(await check(desk)).toBe(CLEAN);
    },
  );

  test.each([
    ["failing", /unavailable: mock failed: .*Out of memory/],
    ["empty", /unavailable: mock gave no report/],
    ["silent", /unavailable: mock timed out/],
    ["broken", /unavailable: mock exited \(3\) No licence key/],
  ])("are never clean from a server that is %s", async (mode, reason) => {
    const desk = await open(mode, mode === "silent" ? { timeout_seconds: 4 } : {});
    expect(await desk.replace("b.mock", "two", "three")).toMatch(reason);
    expect(await check(desk)).toMatch(reason);
  });

  test("come with a later result if late, and are about the file as it is by then", async () => {
    const desk = await open("pull", { edit_wait_seconds: 0.05 });
    const release = hold(desk);
    expect(await desk.replace("a.mock", "one", "bad first")).toMatch(/^a.mock: unchecked, as the wait .* timed out/);
    await asked(desk);
    expect(await desk.replace("b.mock", "two", "bad second")).toMatch(/^a.mock, b.mock: unchecked/);
    desk.write({ "b.mock": "mended by the user\n" });
    release();
    expect(await desk.heard("")).toMatch(/^Your recent changes introduced 1 error:\na.mock\n1\w+ bad first\n[^\n]*$/);
    expect(await desk.hostTool("search", [])).toBe("");

    const again = hold(desk);
    await desk.replace("b.mock", "mended", "fine");
    again();
    expect(await desk.heard("")).toBe("b.mock: no new errors.");
  });

  test("are not held up by a link that leads to no file", async () => {
    const desk = await open("pull");
    expect(await check(desk)).toBe(CLEAN);
    symlinkSync("loop.mock", join(desk.project, "loop.mock"));
    symlinkSync(".git", join(desk.project, "folder.mock"));
    expect(await desk.replace("b.mock", "two", "bad")).toMatch(/introduced 1 error/);
  });

  test("leave out what the host has already said", async () => {
    const desk = await open("pull");
    const output = '<diagnostics file="b.mock">\nERROR [1:1] It is bad\n</diagnostics>';
    expect(await desk.replace("b.mock", "two", "bad a\nbad b", { output })).toMatch(/1 error:\nb.mock\n2\w+ bad b/);
  });
});
