import { EventEmitter, once } from "node:events";
import { expect } from "vitest";
import { cast, occurrences } from "../replies/children.ts";
import { claim, createTeam, mail, teamCall, together } from "../replies/teams.ts";

const done = { text: "Done." };
const silent = { text: "Idle." };
const range = (length) => Array.from({ length }, (_, index) => index);

/**
 * In each step, each of eight members mails the next and claims tasks that another claims too. The host is killed
 * halfway. Afterwards each message must have arrived once, and each task must have one owner.
 */
export async function crashTeam(world, { steps, messages, claims }) {
  world.configure({ team_mode: { enabled: true, max_parallel_members: 8 } });
  const names = [..."abcdefgh"];
  const successor = (name) => names[(names.indexOf(name) + 1) % 8];
  const tasks = steps * claims * 4;
  const step = (name, round) => [
    ...range(messages).map((n) => mail(successor(name), `n${round * messages + n};`)),
    ...range(claims).map((n) => claim((round * 4 + (names.indexOf(name) % 4)) * claims + n + 1)),
  ];
  const rounds = Object.fromEntries(names.map((name) => [name, 0]));
  const events = new EventEmitter();
  let isRestarted = false;
  const parked = new Set();
  const worker = (name) => (request) => {
    if (!request.text.includes("BEGIN") || rounds[name] === steps) return silent;
    if (rounds[name] !== steps >> 1 || isRestarted) return together(...step(name, rounds[name]++))(request);
    // Members keep their slots while they wait here, so the rest are still queued when the host dies.
    if (parked.add(name).size === 5) events.emit("halfway");
    return new Promise(() => {});
  };
  const of = cast(world.model, {
    main: [
      createTeam(...names),
      together(...range(tasks).map((n) => teamCall("task_create", { subject: `job ${n}` }))),
      mail("*", "BEGIN"),
      done,
    ],
    ...Object.fromEntries(names.map((name) => [name, [worker(name)]])),
  });
  const chat = await world.chat();
  await Promise.all([once(events, "halfway"), chat.send("work")]);
  await world.desk.killServer();
  isRestarted = true;
  expect((await (await world.chat(chat.id)).say("Carry on")).open).toEqual([`${tasks} open team tasks`]);
  expect(
    of("main")
      .at(-1)
      .text.match(/Member \w failed.*/g),
  ).toBeNull();

  const won = [];
  for (const name of names) {
    const { text } = of(name).at(-1);
    const received = text.match(/(?<=team="[\w-]+">\n)n\d+;/g);
    expect(received.toSorted()).toEqual(
      range(steps * messages)
        .map((n) => `n${n};`)
        .sort(),
    );
    expect([occurrences(text, "BEGIN"), occurrences(text, `ROLE:${name}`)]).toEqual([1, 1]);
    won.push(...(text.match(/#\d+ \[claimed; \w\]/g) ?? []));
  }
  const items = world.store.records("board-item").list();
  expect(items).toHaveLength(tasks);
  expect(won.sort()).toEqual(items.map(({ id, owner }) => `#${id} [claimed; ${owner}]`).sort());
}
