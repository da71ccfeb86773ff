import { spawn } from "node:child_process";
import { once, setMaxListeners } from "node:events";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import type { Store } from "../../../core/store/store.ts";
import { isAlive, type Owner, processWithId } from "../../../core/system/owner.ts";
import { packageRoot, stateFolder } from "../../../core/system/paths.ts";
import { unsupervisedEnv } from "../../../core/system/processes.ts";
import { socketAddress } from "../../../core/system/windows.ts";
import { type Reply, type Request, type Running, socketPath } from "./protocol.ts";

/** A daemon that has not greeted a client by then is hung. */
const GREETING_MS = 8000;
const RETRY_MS = 15;
const ATTEMPTS = 3;
const MAX_SOCKET_PATH = 103;

const address = (): string => socketAddress(socketPath());

/** The servers that are running. This starts no daemon. */
export const runningServers = async (store: Store, signal: AbortSignal): Promise<Running[]> =>
  liveDaemon(store) ? askDaemon(store, { kind: "status" }, signal) : [];

/** Asks the user's one daemon, starting or replacing it as needed. */
export async function askDaemon<Result>(store: Store, request: Request, signal: AbortSignal): Promise<Result> {
  if (Buffer.byteLength(address()) > MAX_SOCKET_PATH)
    throw new Error(`${address()} is too long for a socket. Set XDG_STATE_HOME to a shorter path.`);
  // No request changes anything, so one that a dying daemon dropped can be sent again.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    // The store's transaction lets only one of many racing clients start a daemon.
    const daemon = liveDaemon(store) ?? store.transaction(() => liveDaemon(store) ?? startDaemon(store));
    const line = await exchange(daemon, request, signal);
    signal.throwIfAborted();
    if (!line.endsWith("}\n")) continue;
    const reply: Reply = JSON.parse(line);
    if ("error" in reply) throw new Error(reply.error);
    return reply.result as Result;
  }
  throw new Error("the language-server daemon does not answer");
}

/** What the daemon sent before it hung up, died or had to be ended. */
async function exchange(daemon: Owner, request: Request, signal: AbortSignal): Promise<string> {
  let socket: Socket | undefined;
  const hangUp = (): void => void socket?.destroy();
  const timers = [
    setTimeout(() => socket?.bytesRead || (isAlive(daemon) && process.kill(daemon.pid, "SIGKILL")), GREETING_MS),
    // The daemon times its servers itself. This is for a daemon that hangs after its greeting.
    setTimeout(hangUp, GREETING_MS + ("timeoutMs" in request ? 2 * request.timeoutMs : 0)),
  ];
  // Many requests may share a signal, and Node would warn of that on the host's terminal.
  setMaxListeners(0, signal);
  signal.addEventListener("abort", hangUp);
  try {
    for (; !signal.aborted && isAlive(daemon); await delay(RETRY_MS)) {
      socket = connect(address()).on("error", () => {});
      if (!(await once(socket, "connect", { signal }).catch(() => false))) continue;
      socket.write(`${JSON.stringify(request)}\n`);
      return await text(socket).catch(() => "");
    }
    return "";
  } finally {
    for (const timer of timers) clearTimeout(timer);
    signal.removeEventListener("abort", hangUp);
  }
}

function liveDaemon(store: Store): Owner | undefined {
  const daemon = store.records<Owner>("lsp-daemon").get(address());
  return daemon && isAlive(daemon) ? daemon : undefined;
}

function startDaemon(store: Store): Owner {
  const child = spawn(process.execPath, [join(packageRoot(), "dist", "lsp-daemon.js")], {
    // Not the project, whose bunfig.toml and .env Bun would load.
    cwd: stateFolder(),
    // A host that was compiled with Bun then acts as Bun itself.
    env: { ...unsupervisedEnv(), BUN_BE_BUN: "1" },
    detached: true,
    windowsHide: true,
    stdio: "ignore",
  });
  child.on("error", () => {}).unref();
  const daemon = processWithId(child.pid ?? -1);
  store.records<Owner>("lsp-daemon").put(address(), "", daemon);
  return daemon;
}
