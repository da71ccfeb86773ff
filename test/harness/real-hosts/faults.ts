import { expect } from "vitest";
import { background, cast, occurrences, task } from "../replies/children.ts";

/** Has the main session start three children, two in the background. `pace` is awaited before every later reply. */
export function castThreeChildren(world, pace = async () => {}) {
  const paced = (text) => () => pace().then(() => ({ text }));
  return cast(world.model, {
    main: [{ calls: [background("one"), background("two"), task("three")] }, paced("Done.")],
    ...Object.fromEntries(["one", "two", "three"].map((name) => [name, [paced(`RESULT of ${name}`)]])),
  });
}

/** Checks that each of the session's tasks has ended, and is reported exactly once in `text`. */
export function expectEachReportedOnce(world, sessionId, text) {
  const tasks = world.store.records("task").list(sessionId);
  const found = tasks.map(({ id, description, endedAt }) => ({
    ended: Boolean(endedAt),
    reports: occurrences(text, `Task "${description}" (task_id ${id})`),
    results: occurrences(text, `RESULT of ${description}`),
  }));
  expect(found).toEqual(tasks.map(({ status }) => ({ ended: true, reports: 1, results: Number(status === "done") })));
  return tasks;
}
