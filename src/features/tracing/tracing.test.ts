import { expect, test, vi } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { Services } from "../../../test/harness/mocks/services.ts";
import { soon } from "../../../test/harness/time.ts";
import { tracing } from "./index.ts";

const USER_CONFIG = "~/.config/belay/belay.jsonc";

async function work(files, env = {}) {
  const project = tempProject(files);
  await project.commit();
  for (const name of ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_SDK_DISABLED"]) {
    vi.stubEnv(name, env[name] ?? "");
  }
  const { belay, session, notices } = project.open([tracing]);
  Object.assign(session, { agent: "sisyphus", model: { provider: "mock", id: "m" } });
  const call = (id, name) => ({ id, name, kind: "shell", args: {}, paths: ["private"], command: "private" });
  await belay.onPrompt(session, "private");
  await belay.gate.working(session);
  await belay.calls.before(session, call("1", "good"));
  await belay.calls.after(session, call("1", "good"), "private");
  await belay.calls.before(session, call("2", "broken"));
  await belay.onUsage(session, { input: 5, output: 2, reasoning: 1, cacheRead: 10, cacheWrite: 0, cost: 0.5 });
  await belay.gate.turnEnded(session, { kind: "finished", reply: "private" });
  return { belay, notices };
}

test("a turn is one trace with its requests and tools, and none of their content", async () => {
  const services = await Services.start();
  await work({ [USER_CONFIG]: { tracing: { endpoint: `${services.url}/`, headers: { "x-key": "k" } } } });
  await soon(() => expect(services.spans()).toHaveLength(4));
  const root = services.spans().at(-1);
  expect(services.spans()).toMatchObject([
    { name: "execute_tool good", parentSpanId: root.spanId, status: { code: 0 } },
    {
      name: "chat m",
      attributes: expect.arrayContaining([{ key: "gen_ai.usage.input_tokens", value: { intValue: 15 } }]),
    },
    { name: "execute_tool broken", status: { code: 2 } },
    { name: "invoke_agent sisyphus" },
  ]);
  expect(services.requests[0]).toMatchObject({ path: "/v1/traces", headers: { "x-key": "k" } });
  expect(JSON.stringify(services.requests)).not.toContain("private");
});

test("the standard variable turns tracing on, and a collector that refuses is reported", async () => {
  const services = await Services.start();
  services.faults.push({ path: "/v1/traces", status: 401 });
  const { notices } = await work({}, { OTEL_EXPORTER_OTLP_ENDPOINT: services.url });
  await soon(() => expect(notices).toEqual([expect.stringContaining("Cannot send traces")]));
});

test.each([
  ["by default", () => [{}]],
  ["for an untrusted repository", (endpoint) => [{ ".belay/belay.jsonc": { tracing: { endpoint } } }]],
  ["with the SDK disabled", (url) => [{}, { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_SDK_DISABLED: "true" }]],
])("nothing is traced %s", async (_, argsFor) => {
  const services = await Services.start();
  const { belay } = await work(...argsFor(services.url));
  await belay.dispose();
  expect([belay.dispatcher.hooks, services.requests]).toEqual([[], []]);
});
