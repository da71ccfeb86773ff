import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { isWindows, socketAddress } from "../../../core/system/windows.ts";
import { messageOf } from "../../../core/util/text.ts";
import { runJob, running, stopIdle } from "./pool.ts";
import { type Reply, type Request, socketPath } from "./protocol.ts";

const TICK_MS = 250;
/** How long the daemon stays with no server, which covers the wait for the client that started it. */
const LINGER_MS = 2000;

const path = socketPath();
let clients = 0;
let lastNeeded = Date.now();

async function answer(line: string, signal: AbortSignal): Promise<Reply> {
  try {
    const request: Request = JSON.parse(line);
    return { result: request.kind === "status" ? running() : await runJob(request, signal) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function serve(socket: Socket): void {
  const gone = new AbortController();
  clients++;
  socket.once("close", () => {
    clients--;
    lastNeeded = Date.now();
    gone.abort();
  });
  socket.on("error", () => {}).write("\n");
  createInterface({ input: socket })
    .on("error", () => {})
    .once("line", async (line) => socket.end(`${JSON.stringify(await answer(line, gone.signal))}\n`));
}

mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
chmodSync(dirname(path), 0o700);
// Clients start a daemon only when the last one is dead, so a socket that is here is stale.
rmSync(path, { force: true });
createServer(serve).listen(socketAddress(path), () => {
  // A named pipe leaves no file to watch.
  if (isWindows()) writeFileSync(path, "");
  setInterval(() => {
    stopIdle();
    const unneeded = !clients && !running().length && Date.now() - lastNeeded > LINGER_MS;
    // Without its socket nobody can reach the daemon. Each server's watchdog ends it when this process goes.
    if (!unneeded && existsSync(path)) return;
    rmSync(path, { force: true });
    process.exit();
  }, TICK_MS);
});
