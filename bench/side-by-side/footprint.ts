import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { features } from "../../src/features/index.ts";
import { toolCall } from "../../src/hosts/opencode/tool-calls.ts";
import { tempProject } from "../../test/harness/in-process/index.ts";
import { report } from "../report.ts";
import { PEERS } from "./contenders.ts";
import { range, read, shell } from "./rig.ts";
import { median, row } from "./row.ts";

const CALLS = 20;
const TURNS = Number(process.env.TURNS ?? 2000);
const TURNS_IN_A_SESSION = 50;

const output = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
const foldersOf = (query, cwd) => JSON.parse(output("npm", ["query", query], cwd)).map(({ path }) => path);
const megabytes = (paths) =>
  paths.length ? Number(/(\d+)\s+total/.exec(output("du", ["-scb", ...paths]))[1]) / 1e6 : 0;

const residentMegabytes = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1000;

function smallFiles(rig, count) {
  const names = range(count).map((n) => `small/${n}.txt`);
  rig.write(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
  return names.map((name) => read(rig.path(name)));
}

export function footprintRows() {
  hookRow();

  const figures = { "with dependencies": { unit: "MB", target: 100 }, "of which the comment checker": { unit: "MB" } };
  row("installed size", { rounds: 1, cold: true, figures }, ({ contender }) => {
    if (contender.isBelay) {
      const { files } = JSON.parse(readFileSync("package.json", "utf8"));
      return { "with dependencies": megabytes([...files, ...foldersOf(":root .prod")]) };
    }
    if (!contender.package) return { "with dependencies": 0 };
    const folders = foldersOf(`#${contender.package}, #${contender.package} *`, PEERS);
    return {
      "with dependencies": megabytes(folders),
      "of which the comment checker": megabytes(folders.filter((folder) => folder.endsWith("comment-checker"))),
    };
  });

  const overBare = { target: ({ bare }) => bare + 5 };
  row(
    "tool calls",
    { figures: { "each further read": overBare, "each further command": overBare, "a step with one read": {} } },
    async (rig) => {
      const reads = smallFiles(rig, CALLS + 6);
      const commands = range(CALLS + 1).map((n) => shell(`echo ${n}`));
      const requests = await rig.play(...reads.splice(0, 5), { calls: reads }, shell("true"), { calls: commands });
      const step = (index) => requests[index + 1].receivedAt - requests[index].answeredAt;
      const single = median(range(5).map(step));
      // A step's own cost, such as the host's snapshot, is taken off.
      return {
        "each further read": (step(5) - single) / CALLS,
        "each further command": (step(7) - step(6)) / CALLS,
        "a step with one read": single,
      };
    },
  );
}

/** The host's own cost for each call varies by more than Belay adds, so Belay's hooks are also timed alone. */
function hookRow() {
  test("tool calls, in Belay's hooks alone", async () => {
    const lines = range(200).map((n) => `const value${n} = ${n};`);
    const project = tempProject(Object.fromEntries(range(200).map((n) => [`src/${n}.js`, `${lines.join("\n")}\n`])));
    await project.commit();
    const { belay, session } = project.open(features, { can: { fileTools: true } });
    const listing = `<content>\n${lines.map((line, n) => `${n + 1}: ${line}`).join("\n")}\n</content>`;
    for (const [tool, argsOf, result, expected] of [
      ["read", (n) => ({ filePath: `src/${n}.js` }), listing, /^200[a-z]{2} const/m],
      ["bash", (n) => ({ command: `echo ${n}` }), "ok", /ok/],
    ]) {
      const times = [];
      for (const n of range(200)) {
        const call = toolCall(project.directory, `${tool}${n}`, tool, argsOf(n));
        const startedAt = performance.now();
        await belay.calls.before(session, call);
        const shown = await belay.calls.after(session, call, result);
        times.push(performance.now() - startedAt);
        expect(shown).toMatch(expected);
      }
      report(`Belay's hooks around one ${tool}`, times, { target: 5 });
    }
  });
}

export function memoryRow() {
  const unit = "MB";
  const figures = { "first quarter": { unit }, "last quarter": { unit }, peak: { unit } };
  row(`memory over ${TURNS} turns`, { settings: "default", rounds: 1, overlap: true, figures }, async (rig) => {
    const reads = smallFiles(rig, TURNS_IN_A_SESSION - 1);
    const sizes = [residentMegabytes(rig.server.child.pid)];
    for (const _ of range(TURNS / TURNS_IN_A_SESSION)) {
      await rig.play(...reads);
      await rig.tidy();
      sizes.push(residentMegabytes(rig.server.child.pid));
    }
    // Garbage collection makes single readings jump.
    const quarter = Math.ceil(sizes.length / 4);
    return {
      "first quarter": median(sizes.slice(0, quarter)),
      "last quarter": median(sizes.slice(-quarter)),
      peak: Math.max(...sizes),
    };
  });
}
