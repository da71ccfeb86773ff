import { test } from "vitest";
import { features } from "../src/features/index.ts";
import { modelChoices } from "../src/features/models/index.ts";
import { FIRST_REQUEST_LIMITS, tokensOf } from "../test/harness/checks/tokens.ts";
import { startBelay } from "../test/harness/in-process/index.ts";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { cast, task } from "../test/harness/replies/children.ts";
import { report, timedRuns } from "./report.ts";

const MODELS = ["m", "claude-opus-5", "gpt-5.6-sol"];
const SUBAGENTS = ["sisyphus-junior", "oracle", "librarian", "explore", "multimodal-looker", "metis", "momus"];

onEachHost((scenario, host) => {
  scenario("first request", async (world) => {
    world.configureHost({}, MODELS);
    const target = FIRST_REQUEST_LIMITS[host.name];
    const workers = [
      ...MODELS.map((id) => ({ agent: "sisyphus", model: { provider: "mock", id } })),
      ...["hephaestus", "prometheus", "atlas"].map((agent) => ({ agent, model: { provider: "mock", id: "m" } })),
    ];
    for (const worker of workers) {
      await (await world.chat()).say("hi", worker);
      const measure = `${host.name}: first request of ${worker.agent} on ${worker.model.id}`;
      report(measure, tokensOf(world.model.requests.at(-1)), { unit: "tokens", target });
    }
    const done = { text: "Done." };
    const requests = cast(world.model, {
      main: [{ calls: SUBAGENTS.map((name) => task(name, { subagent_type: name })) }, done],
      ...Object.fromEntries(SUBAGENTS.map((name) => [name, [done]])),
    });
    await (await world.chat()).say("hi");
    const sizes = SUBAGENTS.map((name) => tokensOf(requests(name)[0]));
    report(`${host.name}: first request of a sub-agent`, sizes, { unit: "tokens" });
  });
});

test.each([300, 3000])("choosing among %i models", async (size) => {
  const offered = Array.from({ length: size }, (_, n) => `provider-${n % 10}/vendor/model-${n}-20260101`);
  const { belay, session } = startBelay(features, {}, { offered });
  const times = await timedRuns(9, () => modelChoices(belay, { session, agent: "explore" }));
  report(`choosing an agent's model among ${size}`, times);
});
