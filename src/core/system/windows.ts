import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { win32 } from "node:path";
import which from "which";

/** Words and `&&`, which mean the same to cmd.exe as to the shell whose syntax permission rules are read in. */
const PLAIN_COMMAND = /^(?:[\w .:/=@+-]|&&)+$/;
const START_TIME_KEPT_MS = 5000;

export const isWindows = (): boolean => process.platform === "win32";

const systemProgram = (name: string): string => win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", name);

/** Found from Git's own folder, since the `bash` on PATH is usually the launcher of WSL. */
function findGitBash(): string | undefined {
  const { BELAY_GIT_BASH, PATH = "", ProgramFiles, LOCALAPPDATA } = process.env;
  if (BELAY_GIT_BASH) return BELAY_GIT_BASH;
  const installs = [
    ...PATH.split(";")
      .map((folder) => folder.replaceAll('"', ""))
      .filter((folder) => win32.isAbsolute(folder) && existsSync(win32.join(folder, "git.exe")))
      .flatMap((folder) => [win32.join(folder, ".."), win32.join(folder, "../..")]),
    ProgramFiles && win32.join(ProgramFiles, "Git"),
    LOCALAPPDATA && win32.join(LOCALAPPDATA, "Programs/Git"),
  ];
  return installs.flatMap((folder) => (folder ? win32.join(folder, "bin/bash.exe") : [])).find(existsSync);
}

/** The shell of this name, or Git Bash on Windows. Throws if that is missing. */
export function shellProgram(name: string): string {
  const program = isWindows() ? findGitBash() : name;
  if (!program) throw new Error("This needs Git Bash. Install Git for Windows, or set BELAY_GIT_BASH to its bash.exe.");
  return program;
}

/**
 * The program and arguments that run a command line, which is passed on as it is. People and models write Bash, and a
 * plain `sh` may misread that: to Debian's, `npm test &> log` starts a background job and succeeds at once.
 */
export function shellWords(command: string): string[] {
  if (isWindows()) {
    return PLAIN_COMMAND.test(command) && !findGitBash()
      ? [systemProgram("cmd.exe"), "/d", "/s", "/c", command]
      : [shellProgram("bash"), "-c", command];
  }
  const bash = existsSync("/bin/bash") ? "/bin/bash" : which.sync("bash", { nothrow: true });
  // Node's pipes are sockets, which Bash takes for a remote login and so reads ~/.bashrc.
  return bash ? [bash, "--norc", "-c", command] : ["/bin/sh", "-c", command];
}

/** What to listen on, or connect to, for a socket file. Windows has a named pipe in its place. */
export const socketAddress = (file: string): string =>
  isWindows() ? `\\\\.\\pipe\\belay-${createHash("sha256").update(file.toLowerCase()).digest("hex")}` : file;

/** `C:\work` as `/c/work`, which is how Git Bash and Claude Code's rules spell it. */
export const posixPath = (path: string): string =>
  isWindows() ? path.replaceAll("\\", "/").replace(/^([a-z]):/i, (_, drive) => `/${drive.toLowerCase()}`) : path;

const startTimes = new Map<number, { started: string; askedAt: number }>();

/** When a process started. Throws if it is gone. PowerShell is slow to start, so its answer is kept for a while. */
export function windowsStartTime(pid: number): string {
  process.kill(pid, 0);
  const known = startTimes.get(pid);
  if (known && (pid === process.pid || Date.now() - known.askedAt < START_TIME_KEPT_MS)) return known.started;
  const started = execFileSync(
    systemProgram("WindowsPowerShell/v1.0/powershell.exe"),
    ["-NoProfile", "-NonInteractive", "-Command", `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`],
    { encoding: "utf8", stdio: "pipe", windowsHide: true },
  ).trim();
  startTimes.set(pid, { started, askedAt: Date.now() });
  return started;
}
