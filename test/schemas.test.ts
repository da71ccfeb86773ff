import { expect, test } from "vitest";
import { inputSchemaOf } from "../src/core/tools/run.ts";
import { features } from "../src/features/index.ts";
import { untyped } from "./harness/checks/schemas.ts";
import { tempProject } from "./harness/in-process/index.ts";

const ALL_ON = { team_mode: { enabled: true }, experimental: { task_system: true }, monitor: { enabled: true } };

test("with every optional feature on, each node of each tool schema has a plain type", () => {
  const project = tempProject({ "~/.config/belay/belay.jsonc": ALL_ON });
  const { belay } = project.open(features, { can: { children: true, onlyPowerShell: true } });
  expect(belay.kit.toolNames).toEqual(expect.arrayContaining(["team_create", "task_create", "git_bash", "read_lines"]));
  expect(
    [...belay.kit.tools, ...belay.kit.rareTools].flatMap((tool) => untyped(inputSchemaOf(tool), tool.name)),
  ).toEqual([]);
});

test("each argument that the gateway's index names belongs to a tool on that line", () => {
  const { belay } = tempProject().open(features, { history: async () => [], can: { children: true, lacksWeb: true } });
  const named = belay.kit.rareTools.flatMap(({ summary }) => {
    const schemas = belay.kit.rareTools.filter((tool) => tool.summary === summary).map(inputSchemaOf);
    const names =
      summary
        .match(/\{.*?\}/g)
        ?.join()
        .match(/\w+/g) ?? [];
    return names.map((name) => ({ name, known: JSON.stringify(schemas).includes(`"${name}":`) }));
  });
  expect(named).toContainEqual({ name: "tmux_command", known: true });
  expect(named.filter(({ known }) => !known)).toEqual([]);
});
