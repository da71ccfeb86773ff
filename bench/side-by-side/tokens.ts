import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer";
import { readTask } from "../../eval/tasks.ts";
import { FIRST_REQUEST_LIMITS, tokensOf } from "../../test/harness/checks/tokens.ts";
import { todos } from "../../test/harness/replies/calls.ts";
import { CONTENDERS, inBackground, replaceLine } from "./contenders.ts";
import { done, Rig, read, shell } from "./rig.ts";
import { row } from "./row.ts";
import { awaitResult, RESULT } from "./waits.ts";

const halfOfLeanerPeer = ({ incumbent, slim }) => Math.min(incumbent, slim) / 2;
const firstRequest = async (rig, text = "hi") => (await rig.say(text)).requests[0];

/** Whether a request changes anything that the one before it sent. */
const breaksPrefix = ({ body: before }, { body }) =>
  JSON.stringify([before.tools, before.messages]) !==
  JSON.stringify([body.tools, body.messages.slice(0, before.messages.length)]);

export function tokenRows() {
  const once = { rounds: 1 };

  row(
    "first request on OpenCode 1",
    {
      ...once,
      settings: "default",
      figures: { size: { unit: "tokens", target: halfOfLeanerPeer }, "added by ulw": { unit: "bytes", target: 2000 } },
    },
    async (rig) => {
      const [plain, keyed] = [await firstRequest(rig, "now fix it"), await firstRequest(rig, "ulw fix it")];
      await rig.tidy();
      await rig.stop();
      return { size: tokensOf(plain), "added by ulw": Buffer.byteLength(keyed.text) - Buffer.byteLength(plain.text) };
    },
  );

  row(
    "first request on OpenCode 2",
    {
      ...once,
      cold: true,
      settings: "default",
      host: "opencode-2",
      figures: { size: { unit: "tokens", target: FIRST_REQUEST_LIMITS["opencode-2"] } },
    },
    async (rig) => {
      const request = await firstRequest(rig);
      await rig.tidy();
      await rig.stop();
      rig.tools = JSON.stringify(request.body.tools);
      const bare = await Rig.of(CONTENDERS[0], "default", "opencode-2");
      return { size: rig !== bare && rig.tools === bare.tools ? "does not load" : tokensOf(request) };
    },
  );

  row(
    "reading 49 files",
    { ...once, figures: { size: { unit: "tokens", target: ({ bare }) => bare * 1.01 } } },
    async (rig) => {
      const folder = "node_modules/yaml/dist";
      const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".js"));
      const files = names
        .sort()
        .slice(0, 49)
        .map((name) => [`yaml/${name}`, readFileSync(join(folder, name))]);
      rig.write(Object.fromEntries(files));
      const [, { news }] = await rig.play({ calls: files.map(([name]) => read(rig.path(name))) });
      return { size: countTokens(news) };
    },
  );

  row(
    "a whole task",
    {
      ...once,
      overlap: true,
      figures: {
        "input of all agents": { unit: "tokens", target: halfOfLeanerPeer },
        "requests of all agents": { unit: "requests" },
        "breaks of the cached prefix": { unit: "requests", target: 0 },
      },
    },
    async (rig) => {
      const { files, prompt } = readTask("invoice-goal");
      rig.write({ ...files, "package.json": '{ "type": "module" }' });
      const fix = (name, from, to) => {
        const old = files[name].split("\n").find((line) => line.includes(from));
        return ({ text }) => replaceLine(rig.contender, text, rig.path(name), old, [old.replace(from, to)]);
      };
      const scout = rig.actor({ tool: "grep", args: { pattern: "shipping", path: rig.path("src") } }, { text: RESULT });
      const work = [
        todos({ look: "completed", fix: "in_progress" }),
        shell("node --test --test-reporter=dot test/invoice.test.js"),
        ...Object.keys(files).map((name) => read(rig.path(name))),
        fix("src/money.js", "amount.toFixed", "(amount / 100).toFixed"),
        fix("src/money.js", "(amount * percent) / 100", "Math.round((amount * percent) / 100)"),
        fix("src/shipping.js", "50 ? 0 : 4.99", "5000 ? 0 : 499"),
        shell("node --test --test-reporter=dot test/invoice.test.js && echo ALL-$((1))-PASS"),
        todos({ look: "completed", fix: "completed" }),
      ];
      const steps = work.length;
      const main = await rig.say(prompt, inBackground(rig.contender, scout));
      const { at } = await awaitResult(rig, main, (request) => {
        const step = work.shift() ?? done;
        return typeof step === "function" ? step(request) : step;
      });
      const last = await main.request(at + steps);
      if (!last.text.includes("ALL-1-PASS")) throw new Error("The task's test does not pass.");
      const all = [...main.requests, ...scout.requests];
      const breaks = ({ requests }) => requests.slice(1).filter((request, n) => breaksPrefix(requests[n], request));
      return {
        "input of all agents": all.reduce((sum, request) => sum + tokensOf(request), 0),
        "requests of all agents": all.length,
        "breaks of the cached prefix": [main, scout].flatMap(breaks).length,
      };
    },
  );
}
