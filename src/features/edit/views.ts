import type { Project } from "../../core/project.ts";
import type { Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { realPath } from "../../core/system/files.ts";
import { digest } from "../../core/util/text.ts";
import { View } from "./view.ts";

/** For all sessions of a process together. The anchors of a view that is dropped are refused. */
const MAX_WEIGHT = 128 * 1024 * 1024;

/** What outlasts the process. */
interface Memory {
  id: string;
  /** How many rounds have been shown, so that no anchor is given out twice. */
  rounds: number;
  /** The fingerprint of the content that the session last knew in full. */
  known?: string;
}

/** Least recently used first. */
const views = new Map<string, View>();

const memories = (project: Project): Records<Memory> => project.store.records("shown-file", { passing: true });
const idOf = (session: Session, path: string): string => `${session.id} ${realPath(path)}`;

export const recall = (project: Project, session: Session, path: string): Memory | undefined =>
  memories(project).get(idOf(session, path));

export function remember(project: Project, session: Session, path: string, update: Partial<Memory>): void {
  const id = idOf(session, path);
  project.store.transaction(() =>
    memories(project).put(id, session.id, { id, rounds: 0, ...memories(project).get(id), ...update }),
  );
}

/** A session's view of a file, as it was last synced. */
export function viewOf(project: Project, session: Session, path: string): View {
  const id = idOf(session, path);
  const nextRound = (): number =>
    project.store.transaction(() => {
      const round = recall(project, session, path)?.rounds ?? 0;
      remember(project, session, path, { rounds: round + 1 });
      return round;
    });
  const view = views.get(id) ?? new View(Number.parseInt(digest(id).slice(0, 7), 16), nextRound);
  views.delete(id);
  let weight = [...views.values()].reduce((sum, other) => sum + other.weight, view.weight);
  for (const [oldest, other] of views) {
    if (weight <= MAX_WEIGHT) break;
    weight -= other.weight;
    views.delete(oldest);
  }
  views.set(id, view);
  return view;
}

export function forget(project: Project, session: Session): void {
  for (const { id } of memories(project).list(session.id)) {
    memories(project).delete(id);
    views.delete(id);
  }
}
