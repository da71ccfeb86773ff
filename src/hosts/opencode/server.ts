import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parseJsonc } from "../../core/config/jsonc.ts";
import { packageRoot } from "../../core/system/paths.ts";
import { type SpawnOptions, type Supervised, supervise } from "../../core/system/processes.ts";
import type { LaunchOptions } from "../driver.ts";
import { pinnedProgram } from "../pinned.ts";
import { findProgram, lastWords } from "../shared/program.ts";

const START_LIMIT_MS = 120_000;
const MAX_STARTS = 8;
const LOST_THE_DATABASE = /Failed query|database is locked|SQLiteError/;

export interface Server {
  url: string;
  auth?: string;
  stop(): Promise<void>;
}

export const pluginSpec = (): string => pathToFileURL(packageRoot()).href;

export function attachedServer(url: string): Server {
  const password = process.env.OPENCODE_SERVER_PASSWORD || process.env.OPENCODE_PASSWORD;
  const user = process.env.OPENCODE_SERVER_USERNAME || "opencode";
  return { url, auth: password && `${user}:${password}`, stop: async () => {} };
}

/** Starts `opencode serve`, of either version, with a password of its own, and unless `asInstalled` this copy of Belay. */
export async function startServer(
  options: Pick<LaunchOptions, "directory" | "port" | "onLost"> & { asInstalled?: boolean },
): Promise<Server> {
  const { directory, port, onLost, asInstalled } = options;
  const program = findProgram("opencode") ?? pinnedProgram("opencode-1", "opencode");
  if (!program) throw new Error("There is no `opencode` on PATH. Install OpenCode first: https://opencode.ai");
  const password = randomBytes(16).toString("hex");
  const config = parseJsonc(process.env.OPENCODE_CONFIG_CONTENT ?? "").value;
  const withThisCopy = {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin: [config.plugin ?? [], pluginSpec()].flat() }),
    BELAY_PACKAGE: packageRoot(),
  };
  const env = {
    ...process.env,
    ...(!asInstalled && withThisCopy),
    OPENCODE_SERVER_USERNAME: "opencode",
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_PASSWORD: password,
  };
  const { url, ended, stop } = await serve(program, { cwd: directory, env, port });
  void ended.then(onLost);
  return { url, auth: `opencode:${password}`, stop };
}

/**
 * Runs `opencode serve` on loopback, and waits for its address. OpenCode sets up and migrates its database with no lock
 * against other processes, so of two that start together one may exit. That one is started again.
 */
export async function serve(
  program: string,
  { port = 0, ...options }: SpawnOptions & { port?: number },
): Promise<Supervised & { url: string; ended: Promise<string> }> {
  for (let starts = 1; ; starts++) {
    const { child, stop } = supervise(program, ["serve", "--hostname", "127.0.0.1", "--port", String(port)], options);
    const ended = lastWords("OpenCode", child, child.stdout, child.stderr);
    const tooLate = sleep(START_LIMIT_MS, `OpenCode did not start within ${START_LIMIT_MS / 1000} s.`, { ref: false });
    const result = await Promise.race([addressIn(child.stdout), ended, tooLate]);
    if (typeof result !== "string") return { ...result, child, stop, ended };
    await stop();
    if (starts === MAX_STARTS || !LOST_THE_DATABASE.test(result)) throw new Error(result);
  }
}

const addressIn = (input: NodeJS.ReadableStream): Promise<{ url: string }> =>
  new Promise((resolve) => {
    createInterface({ input }).on("line", (line) => {
      const url = /listening on (http\S+)/.exec(line)?.[1];
      if (url) resolve({ url });
    });
  });
