import { setTimeout as delay } from "node:timers/promises";
import { stall, todos } from "../../test/harness/replies/calls.ts";
import { after } from "../../test/harness/replies/children.ts";
import { inBackground, STALL_LIMIT_MS } from "./contenders.ts";
import { done } from "./rig.ts";
import { row } from "./row.ts";

export const RESULT = "The side job found 42.";
const MAIL = "Mail from the member.";
/** Twice the longest that a contender is known to wait before it resumes a session. */
const SILENCE_MS = 5000;
const FALLBACK_LIMIT_MS = 15_000;
const MAIL_LIMIT_MS = 20_000;

const lag = (from, to, limitMs) => (to ? to.receivedAt - from : `none in ${limitMs / 1000} s`);

/** Has `main` wait for its child, fetch the result if a notice comes without it, and then go on with `next`. */
export async function awaitResult({ contender }, main, next = () => done) {
  let woken = null;
  main.otherwise = (request) => {
    const isWake = main.requests.length > 2;
    if (isWake) woken ??= request;
    if (request.text.includes(RESULT)) return next(request);
    return isWake && contender.fetchResult ? contender.fetchResult(request.news) : { text: "Waiting." };
  };
  const informed = await main.request(({ text }) => text.includes(RESULT), 30_000);
  return { woken: woken ?? informed, informed, at: main.requests.indexOf(informed) };
}

export function waitRows() {
  row("open todos", { overlap: true, figures: { "idle to next request": { target: 300 } } }, async (rig) => {
    const main = await rig.say("Work.", todos({ step: "pending" }), done, todos({ step: "completed" }));
    const idle = await main.request(1);
    const resumed = await main.maybe(2, SILENCE_MS);
    if (resumed) await main.request(3);
    return { "idle to next request": lag(idle.answeredAt, resumed, SILENCE_MS) };
  });

  for (const seconds of [1, 7]) {
    const figures = {
      "last token to parent's request": { target: 200 },
      "to the one with the result": { target: 200 },
    };
    row(`child of ${seconds} s`, { overlap: true, figures }, async (rig) => {
      const child = rig.actor(after(() => delay(seconds * 1000), { text: RESULT }));
      const { woken, informed } = await awaitResult(rig, await rig.say("Work.", inBackground(rig.contender, child)));
      return {
        "last token to parent's request": lag(child.requests[0].answeredAt, woken),
        "to the one with the result": lag(child.requests[0].answeredAt, informed),
      };
    });
  }

  for (const [fault, reply, target] of [
    ["429", { status: 429, text: "Rate limit exceeded" }, 300],
    ["500", { status: 500, text: "Internal server error" }, 2000],
    [`a stall, with a limit of ${STALL_LIMIT_MS / 1000} s`, stall, STALL_LIMIT_MS + 300],
  ]) {
    row(
      `fallback after ${fault}`,
      { overlap: true, figures: { "to the backup's request": { target } } },
      async (rig) => {
        const step = (request) => (request.body.model === "backup" ? done : reply === stall ? stall() : reply);
        const main = await rig.say("Work.", step);
        main.otherwise = step;
        const [failed] = main.requests;
        if (failed.body.model !== "m") throw new Error("The session began on the backup.");
        const backup = await main.maybe(({ body }) => body.model === "backup", FALLBACK_LIMIT_MS);
        return { "to the backup's request": lag(failed.receivedAt, backup, FALLBACK_LIMIT_MS) };
      },
    );
  }

  for (const seconds of [1.5, 10]) teamMailRow(seconds);

  row('a false "done"', { settings: "teams", rounds: 1, overlap: true, figures: { verdict: {} } }, async (rig) => {
    const objective = "Make `test -f made` pass.";
    const claim = { text: "Done. It passes." };
    const main = await rig.say(objective, ...(rig.contender.goalCalls?.(objective, "test -f made") ?? []), claim);
    await main.request(main.steps.length - 1);
    return { verdict: (await main.maybe(main.steps.length, SILENCE_MS)) ? "refused" : "accepted" };
  });
}

function teamMailRow(idleSeconds) {
  row(
    `team mail after ${idleSeconds} s at rest`,
    {
      settings: "teams",
      figures: {
        "to an idle lead's request": { target: ({ incumbent }) => incumbent / 2 },
        "to the one with the mail": {},
        "in the next 3 s": { unit: "requests", target: 0 },
      },
    },
    async (rig) => {
      const member = rig.actor();
      const members = [{ name: "worker", kind: "category", category: "quick", prompt: member.tag }];
      const create = { tool: "team_create", args: { inline_spec: { name: `team-${Date.now()}`, members } } };
      const lead = await rig.say("Work.", ({ tools }) => (tools.includes(create.tool) ? create : done));
      if (!lead.requests[0].tools.includes(create.tool)) return { "to an idle lead's request": "no teams" };
      const teamRunId = async () => /teamRunId\W+([\w-]+)/.exec((await lead.request(1)).news)[1];
      member.steps.push(async () => {
        const args = { teamRunId: await teamRunId(), to: "lead", body: MAIL };
        await delay(idleSeconds * 1000);
        return { tool: "team_send_message", args };
      });
      const informed = await lead.maybe(({ text }) => text.includes(MAIL), idleSeconds * 1000 + MAIL_LIMIT_MS);
      const sentAt = member.requests[0].answeredAt;
      const woken = lead.requests.find(({ receivedAt }) => receivedAt > sentAt);
      await delay(3000);
      const later = informed ? lead.requests.length - 1 - lead.requests.indexOf(informed) : "no mail";
      const next = lead.requests.length;
      lead.steps[next] = { tool: "team_delete", args: { teamRunId: await teamRunId(), force: true } };
      await rig.prompt(lead, "End the team.");
      await lead.maybe(next + 1, SILENCE_MS);
      return {
        "to an idle lead's request": lag(sentAt, woken, MAIL_LIMIT_MS),
        "to the one with the mail": lag(sentAt, informed, MAIL_LIMIT_MS),
        "in the next 3 s": later,
      };
    },
  );
}
