import { mkdirSync, writeFileSync } from "node:fs";
import { encode } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { inputSchemaOf } from "../src/core/tools/run.ts";
import { features } from "../src/features/index.ts";
import { tempProject } from "../test/harness/in-process/index.ts";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { range, report, timed, timedRuns } from "./report.ts";

const only = (...names) => features.filter(({ name }) => names.includes(name));

const ruleFiles = (count) =>
  Object.fromEntries(
    range(count).map((n) => [
      `.cursor/rules/${n % 20}/${n}.mdc`,
      `---\ndescription: Rule ${n}\nglobs: src/p${n % 1000}/**/*.{ts,tsx},*.x${n}\nalwaysApply: false\n---\nKeep to convention ${n}.\n`,
    ]),
  );

const skillFiles = (count) =>
  Object.fromEntries(
    range(count).map((n) => [
      `.claude/skills/workflow-${n}/SKILL.md`,
      `---\nname: workflow-${n}\ndescription: ${"Use when the work needs it. ".repeat(10)}About topic${n}x.\n---\n${"Step. ".repeat(500)}`,
    ]),
  );

test.each([
  [1000, 1000],
  [1000, 100_000],
  [10_000, 1000],
])("%i rules in a tree of %i files", async (count, files) => {
  const project = tempProject(ruleFiles(count));
  for (const folder of range(1000)) {
    mkdirSync(project.resolve(`src/p${folder}`), { recursive: true });
    for (const n of range(files / 1000)) writeFileSync(project.resolve(`src/p${folder}/${n}.ts`), "");
  }
  const name = `${count} rules, ${files} files`;
  let opened = null;
  report(`${name}: start-up`, await timed(() => (opened = project.open(only("rules")))));
  const { belay, session } = opened;
  let delivered = 0;
  const touch = async (n) => {
    const call = { id: "call", name: "read", kind: "read", args: {}, paths: [project.resolve(`src/p${n}/0.ts`)] };
    if ((await belay.calls.after(session, call, "")).includes("convention")) delivered++;
  };
  report(`${name}: first prompt`, await timed(() => belay.onPrompt(session, "work")));
  report(`${name}: later prompt`, await timed(() => belay.onPrompt(session, "more")));
  report(`${name}: first tool call`, await timed(() => touch(999)));
  for (const kind of ["that brings rules", "in a known folder"]) {
    const samples = await timedRuns(200, touch);
    report(`${name}: warm tool call ${kind}`, samples, count === 1000 ? { target: 5 } : {});
  }
  expect(delivered).toBe(201);
});

test.each([0, 30, 300, 3000])("%i skills", async (count) => {
  const project = tempProject(skillFiles(count));
  let opened = null;
  report(
    `${count} skills: start-up`,
    await timed(() => (opened = project.open(only("models", "agents", "skills", "claude-code")))),
  );
  const tool = opened.belay.kit.tools.find(({ name }) => name === "skill");
  const definition = JSON.stringify({
    name: tool.name,
    description: tool.description,
    parameters: inputSchemaOf(tool),
  });
  report(`${count} skills: the tool with its listing`, encode(definition).length, { unit: "tokens" });
  const load = (name) => tool.execute({ name }, { session: opened.session, permit: async () => {} });
  const samples = [];
  for (const n of range(count > 300 ? 10 : count)) {
    expect(await load(`topic${n}x`)).toContain(`closest:\nworkflow-${n}:`);
    samples.push(await timed(async () => expect(await load(`workflow-${n}`)).toContain("Step.")));
  }
  if (count) report(`${count} skills: loading one`, samples);
});

onEachHost((scenario, { name, read }) => {
  for (const count of [0, 1000]) {
    scenario(`a step with ${count} rules`, async (world) => {
      world.write({ ...ruleFiles(count), ...Object.fromEntries(range(15).map((n) => [`src/p${n}/0.ts`, "a\n"])) });
      world.model.script(...range(15).map((n) => read(`src/p${n}/0.ts`)), { text: "Done." });
      await (await world.chat()).say("work");
      const { requests } = world.model;
      const lags = requests.slice(2).map(({ receivedAt }, index) => receivedAt - requests[index + 1].answeredAt);
      report(`${name}, ${count} rules: a read's reply to the next request`, lags);
    });
  }
});
