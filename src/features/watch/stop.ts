import type { Belay } from "../../core/belay.ts";
import { withinLimit } from "../../core/dispatcher.ts";
import type { Hook } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import type { Records } from "../../core/store/store.ts";
import { log } from "../../core/system/log.ts";
import { isWorking, Runs } from "./runs.ts";

const STOP_LIMIT_MS = 15_000;
const REASON = "Stopped by `belay stop`.";

const requestsOf = (project: Project): Records<string> => project.store.records("stop-request");

/** Asks the process that runs a session to end its whole tree. Gives false if it is still at work after a while. */
export async function stopRun(project: Project, sessionId: string): Promise<boolean> {
  const isStopped = (): boolean => !isWorking(new Runs(project).get(sessionId));
  let stopListening = (): void => {};
  const stopped = new Promise<void>((resolve) => {
    stopListening = project.store.listen("journal", () => isStopped() && resolve());
    if (isStopped()) resolve();
  });
  requestsOf(project).put(sessionId, "", sessionId);
  project.store.ring("stop");
  await withinLimit(stopped, STOP_LIMIT_MS).catch(() => {});
  stopListening();
  return isStopped();
}

/** The other end of `stopRun`, inside the host. */
export function stopListener(belay: Belay): { hook: Hook; dispose(): void } {
  const requests = requestsOf(belay);
  let stopListening: (() => void) | undefined;
  async function obey(): Promise<void> {
    const sessions = requests.list().flatMap((id) => belay.sessions.get(id) ?? []);
    // Another host may have had the session open earlier.
    const ours = sessions.filter((session) => belay.gate.isActive(session));
    for (const { id } of ours) requests.delete(id);
    await Promise.all(
      ours.map((session) => belay.gate.interrupt(session, REASON).then(() => belay.gate.stop(session))),
    );
  }
  return {
    hook: {
      name: "remote-stop",
      prompt({ session }) {
        if (!session.parent) requests.delete(session.id);
        stopListening ??= belay.store.listen("stop", () => void obey().catch((error) => log("Cannot stop", error)));
      },
    },
    dispose: () => stopListening?.(),
  };
}
