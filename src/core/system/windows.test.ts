import { execFileSync } from "node:child_process";
import { EventEmitter } from "node:events";
import portableSpawn from "cross-spawn";
import treeKill from "tree-kill";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { claudeDialect } from "../../hosts/claude/dialect.ts";
import { isAlive, processWithId } from "./owner.ts";
import { ancestors, contains, pathOfUrl, slashedRoute } from "./paths.ts";
import { supervise } from "./processes.ts";
import { shellWords, socketAddress } from "./windows.ts";

// Windows is only imitated here: its paths are real, its disk and its programs are not.
const disk = vi.hoisted(() => new Map());
vi.mock("node:path", async (original) => {
  const { win32 } = await original<typeof import("node:path")>();
  return { ...win32, default: win32 };
});
vi.mock("node:fs", async (original) => ({ ...(await original<object>()), existsSync: (path) => disk.has(path) }));
vi.mock("./files.ts", () => ({ readText: (path) => disk.get(path) }));
vi.mock("node:child_process");
vi.mock("cross-spawn", () => ({ default: vi.fn() }));
vi.mock("tree-kill", () => ({ default: vi.fn((_pid, done) => done()) }));

const { platform } = process;
const path = String.raw;

beforeEach(() => {
  Object.defineProperty(process, "platform", { value: "win32" });
  const env = {
    PATH: path`C:\Windows\System32;.;"D:\My Tools\Git\cmd";E:\Git\mingw64\bin`,
    SystemRoot: path`C:\Windows`,
    ProgramFiles: path`C:\Program Files`,
    LOCALAPPDATA: path`C:\Users\Zoë\AppData\Local`,
    BELAY_GIT_BASH: "",
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  // WSL's launcher, and a repository that poses as Git.
  for (const file of [path`C:\Windows\System32\bash.exe`, "git.exe", path`..\bin\bash.exe`]) disk.set(file, "");
});

afterEach(() => {
  Object.defineProperty(process, "platform", { value: platform });
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  disk.clear();
});

test.each([
  [path`D:\My Tools\Git\bin\bash.exe`, path`D:\My Tools\Git\cmd\git.exe`],
  [path`E:\Git\bin\bash.exe`, path`E:\Git\mingw64\bin\git.exe`],
  [path`C:\Program Files\Git\bin\bash.exe`, ""],
  [path`C:\Users\Zoë\AppData\Local\Programs\Git\bin\bash.exe`, ""],
])("a command runs unchanged in %s", (bash, git) => {
  disk.set(bash, "").set(git, "");
  expect(shellWords("git status")).toEqual([bash, "-c", "git status"]);
  vi.stubEnv("BELAY_GIT_BASH", path`F:\bash.exe`);
  expect(shellWords("git status")[0]).toBe(path`F:\bash.exe`);
});

test("without Git Bash, cmd.exe runs only what means the same to both", () => {
  const plain = "npm test && npm run lint -- --max-warnings=0";
  expect(shellWords(plain)).toEqual([path`C:\Windows\System32\cmd.exe`, "/d", "/s", "/c", plain]);
  for (const command of ["echo 'a & del b'", "echo %PATH%", "a & b", "a\nb", "test -f $FILE"]) {
    expect(() => shellWords(command)).toThrow("Install Git for Windows");
  }
});

test("paths are compared by drive and without regard to case", () => {
  const inside = [path`c:\WORK\src\a.ts`, "C:/work/a.ts", path`C:\work\..dots`];
  const outside = [path`D:\work\a.ts`, path`C:\work2`, path`C:\work\..\a.ts`, path`\\server\share\work`];
  expect([...inside, ...outside].filter((file) => contains(path`C:\work`, file))).toEqual(inside);
  expect(ancestors(path`C:\work\src`)).toEqual([path`C:\work\src`, path`C:\work`, "C:\\"]);
  expect(slashedRoute(path`C:\work`, path`c:\work\src\a.ts`)).toBe("src/a.ts");
  expect(pathOfUrl("file:///c%3A/my%20work/a.ts")).toBe(path`C:\my work\a.ts`);
});

test("Claude Code's rules on reading hold for Windows paths", async () => {
  const root = path`C:\work (new)`;
  const deny = ["Read(.env)", "Read(/secrets/**)", "Read(//c/**/*.pem)"];
  disk.set(path`${root}\.claude\settings.json`, JSON.stringify({ permissions: { deny } }));
  const rules = claudeDialect.rules({ root, directory: root });
  const read = (file) => rules.permit({ kind: "read", path: `${root}\\${file}` });
  await read(path`src\a.ts`);
  for (const file of [path`src\.ENV`, path`secrets\key`, "key.pem"])
    await expect(read(file)).rejects.toThrow("Use Read");
});

test("each socket file has a named pipe of its own", () => {
  const pipe = socketAddress(path`C:\Users\a\lsp\1.sock`);
  expect(pipe).toMatch(/^\\\\\.\\pipe\\[\w-]{1,90}$/);
  expect(socketAddress(path`c:\users\a\lsp\1.sock`)).toBe(pipe);
  expect(socketAddress(path`C:\Users\b\lsp\1.sock`)).not.toBe(pipe);
});

test("a process's tree is ended while it runs, and its id is left alone afterwards", async () => {
  const child = Object.assign(new EventEmitter(), { pid: 7, exitCode: null, stdin: new EventEmitter() });
  vi.mocked(portableSpawn).mockReturnValue(child);
  const { stop } = supervise(path`C:\npm\codex.cmd`, ["app-server"], { cwd: path`C:\work` });
  await stop();
  child.exitCode = 1;
  await stop();
  expect(vi.mocked(treeKill).mock.calls).toEqual([[7, expect.any(Function)]]);
});

test("an owner is dead once its process has gone or its id is another's", () => {
  const exists = vi.spyOn(process, "kill").mockReturnValue(true);
  vi.mocked(execFileSync).mockReturnValue("1000\r\n");
  const owner = processWithId(process.pid + 1);
  expect([isAlive(owner), vi.mocked(execFileSync).mock.calls.length]).toEqual([true, 1]);

  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  vi.mocked(execFileSync).mockReturnValue("2000\r\n");
  expect(isAlive(owner)).toBe(false);
  const next = processWithId(owner.pid);
  exists.mockImplementation(() => {
    throw new Error("ESRCH");
  });
  expect(isAlive(next)).toBe(false);
});
