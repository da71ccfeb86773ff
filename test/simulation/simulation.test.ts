import "./machine.ts";
import { afterEach, expect, test, vi } from "vitest";
import { Courier } from "../../src/core/gate/courier.ts";
import { Endings } from "../../src/core/gate/endings.ts";
import { Gate } from "../../src/core/gate/gate.ts";
import { Inbox } from "../../src/core/gate/inbox.ts";
import { Lane } from "../../src/core/gate/lane.ts";
import { Rounds } from "../../src/core/gate/rounds.ts";
import { Journal } from "../../src/core/store/journal.ts";
import { Slots } from "../../src/features/tasks/slots.ts";
import { Supervisor } from "../../src/features/tasks/supervisor.ts";
import { firstFailure, simulate } from "./simulation.ts";

afterEach(() => vi.restoreAllMocks());

test("300 schedules break no promise", async () => {
  expect(await firstFailure(0, 300)).toBeUndefined();
}, 300_000);

test.each([
  ...[970, 2120, 2476, 6845, 7195, 8681, 9836].map((seed) => ["a turn overtakes a prompt", seed]),
  ["an aborted turn's child starts during the checks", 8068],
  ["a message that was not acknowledged starts a turn", 8447],
])("no promise breaks when %s (seed %i)", async (_when, seed) => {
  expect((await simulate(seed)).broken).toEqual([]);
});

test("a seed always gives the same schedule, and another seed another", async () => {
  const [first, again, other] = [await simulate(7), await simulate(7), await simulate(8)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

/** Replaces a method. `bug` gets the object, the real method bound to it, and the arguments. */
const plant =
  ({ prototype }, method, bug = () => {}) =>
  () => {
    const real = prototype[method];
    vi.spyOn(prototype, method).mockImplementation(function (...args) {
      return bug(this, real.bind(this), ...args);
    });
  };

const BUGS = {
  "mail is forgotten before the host has stored it": [
    "nothing is lost",
    plant(Courier, "hand", (courier, hand, session, ...rest) => [hand(session, ...rest), courier.confirm(session)][0]),
  ],
  "mail is sent again without a look at the history": ["nothing is doubled", plant(Courier, "dropArrived")],
  "mail is not claimed": [
    "nothing is doubled",
    plant(Inbox, "claim", (inbox, _claim, sessionId) => inbox.waiting(sessionId)),
  ],
  "tasks that died with the host stay open": ["everything stops", plant(Supervisor, "closeOrphans")],
  "a parent is not woken": ["everything stops", plant(Gate, "review")],
  "a message on its way overtakes an abort": [
    "an abort wins",
    plant(Lane, "halt", (lane) => Object.assign(lane, { halted: true })),
  ],
  "an abort does not reach a child's turn": [
    "an abort reaches every descendant",
    plant(Endings, "abortTurn", async (_endings, abort, session) => session.parent || abort(session)),
  ],
  "a doubled idle is believed": [
    "a turn is continued once",
    plant(Gate, "turnEnded", (gate, turnEnded, session, end) => {
      if (end.kind === "finished") gate.lane(session).unanswered = undefined;
      return turnEnded(session, end);
    }),
  ],
  "children do not hold their parent": ["a parent waits for its children", plant(Gate, "isHeld")],
  "rounds are not counted": ["rounds are limited", plant(Rounds, "refuse")],
  "there is always a free slot": ["concurrency is limited", plant(Slots, "hasRoom", () => true)],
  "unfinished work counts as done": [
    "done means verified",
    plant(Endings, "settle", (_endings, settle, session, outcome) =>
      settle(session, { ...outcome, status: outcome.status.replace("unfinished", "done") }),
    ),
  ],
  "decisions are not recorded": ["each continuation is explained", plant(Journal, "add")],
};

test.each(Object.entries(BUGS))("catches a planted bug: %s", async (_bug, [promise, plantIt]) => {
  plantIt();
  expect(await firstFailure(0, 1000, promise)).toContain(`BROKEN: ${promise}`);
});
