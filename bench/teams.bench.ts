import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { cast } from "../test/harness/replies/children.ts";
import { createTeam, mail } from "../test/harness/replies/teams.ts";
import { report } from "./report.ts";

const ROUNDS = 7;
const done = { text: "Done." };

onEachHost((scenario, host) => {
  scenario("timing: team mail", async (world) => {
    world.configure({ team_mode: { enabled: true } });
    let round = 0;
    /** Answers a message once the other side has come to rest. */
    const answering = (to) => async (request) => {
      if (!/ROLE:|<message/.test(request.news) || round === 2 * ROUNDS) return done;
      await delay(700);
      return mail(to, `ROUND-${round++};`)(request);
    };
    const of = cast(world.model, { main: [createTeam("a"), answering("a")], a: [answering("lead")] });
    await (await world.chat()).say("work");

    for (const [title, from, to] of [
      ["member", "main", "a"],
      ["lead", "a", "main"],
    ]) {
      const woken = of(to).filter(({ news }) => news.includes("<message"));
      const sent = of(from).filter(({ news }) => /ROLE:|<message/.test(news));
      const lags = woken.map(({ receivedAt }, index) => receivedAt - sent[index].answeredAt);
      expect(lags).toHaveLength(ROUNDS);
      report(`${host.name}: sender's last token to an idle ${title}'s request`, lags, { target: 116 });
    }
    const { length } = world.model.requests;
    await delay(3000);
    report(`${host.name}: requests after the mail is read`, world.model.requests.length - length, {
      unit: "requests",
      target: 0,
    });
  });
});
