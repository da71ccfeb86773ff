import { join } from "node:path";
import { encode } from "gpt-tokenizer";
import { expect } from "vitest";
import { HOOK_HOSTS } from "../test/harness/real-hosts/hosts.ts";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { report } from "./report.ts";

const CALLS = 40;
const RUNS = 3;
const done = { text: "Done." };

const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

/** Plays the same session on the host as it is now, through its own front end's interface. */
async function measure(world) {
  const { host, model } = world;
  const [steps, starts] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    model.requests.length = 0;
    const reads = Array.from({ length: CALLS }, (_, n) => host.read(join(world.project, `src/${n}.txt`)));
    model.script(...reads, done);
    const startedAt = performance.now();
    const chat = await world.chat();
    await chat.send("read them");
    await chat.idle();
    await chat.close();
    const { requests } = model;
    starts.push(requests[0].receivedAt - startedAt);
    steps.push(...requests.slice(1).map(({ receivedAt }, index) => receivedAt - requests[index].answeredAt));
  }
  const [{ text, body }] = model.requests;
  const tools = [body.tools ?? [], (body.input ?? []).flatMap((item) => item.tools ?? [])];
  return { step: median(steps), start: median(starts), tokens: encode(text + JSON.stringify(tools)).length };
}

onEachHost(
  (scenario, host) => {
    scenario(
      "what Belay adds to the bare host",
      async (world) => {
        await world.commit(Object.fromEntries(Array.from({ length: CALLS }, (_, n) => [`src/${n}.txt`, `${n}\n`])));
        const bare = await measure(world);
        await world.desk.install();
        const belay = await measure(world);
        report(`${host.name}: a tool call on the bare host`, bare.step);
        report(`${host.name}: added to a tool call`, belay.step - bare.step, { target: 20 });
        report(`${host.name}: added before the first request`, belay.start - bare.start);
        report(`${host.name}: added to a first request of ${bare.tokens}`, belay.tokens - bare.tokens, {
          unit: "tokens",
          target: 1500,
        });

        world.model.script(host.shell("touch made"), done);
        const { code, endedAt } = await world.run(["--check", "test -f made", "make it"]);
        expect(code).toBe(0);
        report(`${host.name}: last token to exit of belay run`, endedAt - world.model.requests.at(-1).answeredAt, {
          target: 1000,
        });
      },
      { alone: true, installed: false },
    );
  },
  [...HOOK_HOSTS, "pi"],
);
