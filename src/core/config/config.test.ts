import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import * as z from "zod";
import { Machine } from "../../../test/harness/machine.ts";
import { Project } from "../project.ts";
import { describeProblem } from "./config.ts";
import { coreSettings, section } from "./schema.ts";

const shape = {
  checks: z.array(z.string()).default([]),
  limits: section({ size: z.number().default(1), depth: z.number().default(1) }),
  targets: z
    .record(z.string(), z.union([z.boolean(), z.strictObject({ url: z.string(), retries: z.number().optional() })]))
    .default({}),
};
const feature = { name: "sample", config: shape, needsTrust: ["checks"], setup: () => ({}) };
const USER = ".config/belay/belay.jsonc";
const PROJECT = "work/.belay/belay.jsonc";

let machine = new Machine();
beforeEach(() => {
  machine.remove();
  machine = new Machine();
  for (const name of ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "OPENCODE_CONFIG_DIR", "OMO_PROFILE"]) vi.stubEnv(name, "");
  vi.stubEnv("HOME", machine.home);
  machine.write(join(machine.home, "work/deep/file"), "");
});
afterEach(() => machine.remove());

function load(files = {}) {
  for (const [path, content] of Object.entries(files)) {
    machine.write(join(machine.home, path), content.constructor === Object ? JSON.stringify(content) : content);
  }
  const { config, trust } = new Project(join(machine.home, "work/deep"), [feature]);
  const problems = config.problems.map((problem) => describeProblem(problem).replace(`${machine.home}/`, ""));
  return { config, trust, problems, settings: config.read({ ...coreSettings, ...shape }) };
}

test("the project overlays the user, who overlays the incumbent, and disabled lists add up", () => {
  vi.stubEnv("OMO_PROFILE", "fast");
  const { settings, problems, config } = load({
    ".config/opencode/oh-my-opencode.json": { disabled_hooks: ["old"], limits: { size: 2, depth: 2 }, i18n: {} },
    ".omo/omo.jsonc": {
      _migrations: [],
      "[opencode]": { disabled_hooks: ["new"], limits: { depth: 3 } },
      profiles: { fast: { "[opencode]": { limits: { depth: 4 } } }, slow: { limits: { depth: 9 } } },
    },
    [USER]: { limits: { size: 5 }, disabled_hooks: ["user"] },
    [PROJECT]: { limits: { size: 6 } },
  });
  expect(settings).toMatchObject({ limits: { size: 6, depth: 4 }, disabled_hooks: ["old", "new", "user"] });
  expect(problems).toEqual([]);
  expect(config.inert.map(({ keys }) => keys[0])).toEqual(["i18n"]);
});

test("a bad key is named with its line and the nearest valid name, and spoils no other", () => {
  const { settings, problems } = load({
    [USER]: `{
      "disabled_hoks": ["a"],
      "disabled_tools": ["a", 1, "b", 2],
      "limits": { "Size": 3,
        "depth": 4 },
      "targets": { "good": { "url": "u", "retry": 1 }, "bad": { "retries": 1 }, "off": false }
    }`,
  });
  expect(settings).toMatchObject({ disabled_tools: ["a", "b"], limits: { size: 1, depth: 4 } });
  expect(settings.targets).toEqual({ good: { url: "u" }, off: false });
  expect(problems).toContain(`${USER}:2: unknown key "disabled_hoks". Did you mean "disabled_hooks"?`);
  expect(problems).toContain(`${USER}:4: unknown key "limits.Size". Did you mean "size"?`);
  expect(problems).toContain(`${USER}:6: unknown key "targets.good.retry". Did you mean "retries"?`);
  expect(problems).toHaveLength(6);
});

test.each([
  ['{\n  "limits": { "size": 2 }\n  "checks": []\n}', ":3: comma expected"],
  ["[]", ":1: an object in braces is expected"],
  [Buffer.from('\uFEFF{"limits":{"size":2}}', "utf16le"), ":1: the file is not UTF-8"],
])("a file that does not parse is reported, ignored and left alone", (text, message) => {
  const { settings, problems } = load({ [USER]: { limits: { size: 7 } }, [PROJECT]: text });
  expect([settings.limits.size, problems]).toEqual([7, [expect.stringContaining(PROJECT + message)]]);
  expect(readFileSync(join(machine.home, PROJECT))).toEqual(Buffer.from(text));
});

test("a BOM, CRLF, comments, trailing commas and an empty file are all fine", () => {
  const { settings, problems } = load({
    [USER]: '\uFEFF// mine\r\n{ /* a */ "limits": { "size": 2, },\r\n}',
    [PROJECT]: "// soon",
  });
  expect([settings.limits.size, problems]).toEqual([2, []]);
});

test("a project's value for a key that needs trust waits for it, in the incumbent's files too", () => {
  const first = load({
    [USER]: { checks: ["mine"] },
    [PROJECT]: { checks: ["theirs"] },
    "work/.omo/omo.json": { checks: ["old"] },
  });
  expect([first.settings.checks, first.config.untrusted.length]).toEqual([["mine"], 2]);
  first.trust.grant(first.config.trustables);
  expect(load({ [PROJECT]: { checks: ["theirs"], limits: { size: 2 } } }).settings.checks).toEqual(["theirs"]);
  expect(load({ [PROJECT]: { checks: ["changed"] } }).settings.checks).toEqual(["mine"]);
});
