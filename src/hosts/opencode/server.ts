import { randomBytes } from "node:crypto";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import which from "which";
import { parseJsonc } from "../../core/config/jsonc.ts";
import { packageRoot } from "../../core/system/paths.ts";
import { supervise } from "../../core/system/processes.ts";
import type { LaunchOptions } from "../driver.ts";
import { pinnedProgram } from "../pinned.ts";

const START_LIMIT_MS = 120_000;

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
export async function startServer({
  directory,
  port = 0,
  onLost,
  asInstalled,
}: Pick<LaunchOptions, "directory" | "port" | "env" | "onLost"> & { asInstalled?: boolean }): Promise<Server> {
  const program = which.sync("opencode", { nothrow: true }) ?? pinnedProgram("opencode-1", "opencode");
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
  const args = ["serve", "--hostname", "127.0.0.1", "--port", String(port)];
  const { child, stop } = supervise(program, args, { cwd: directory, env });

  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    const fail = (what: string): void => {
      const reason = `OpenCode ${what}. ${stripVTControlCharacters(output).trim()}`.trim();
      reject(new Error(reason));
      onLost(reason);
    };
    const timer = setTimeout(() => fail(`did not start within ${START_LIMIT_MS / 1000} s`), START_LIMIT_MS).unref();
    const read = (chunk: Buffer): void => {
      output = (output + chunk).slice(-2000);
      const address = /listening on (http\S+)\s/.exec(output)?.[1];
      if (!address) return;
      output = "";
      clearTimeout(timer);
      resolve(address);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.once("error", (error) => fail(`did not start: ${error.message}`));
    child.once("close", (code, signal) => fail(`ended (${signal ?? `exit ${code}`})`));
  });
  return { url, auth: `opencode:${password}`, stop };
}
