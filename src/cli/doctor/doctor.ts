import type { Command } from "commander";
import { Belay } from "../../core/belay.ts";
import { coreSettings } from "../../core/config/schema.ts";
import type { Finding, Line } from "../../core/feature.ts";
import { count, messageOf, printable } from "../../core/text.ts";
import { features } from "../../features/index.ts";
import type { Survey } from "../../hosts/driver.ts";
import { drivers, isOnPath } from "../../hosts/index.ts";
import { bareHost } from "../../hosts/mcp/bare.ts";
import { requireDirectory } from "../open-project.ts";
import { examples, inProject } from "../options.ts";
import { paint } from "../paint.ts";
import { checkConfig, checkProcesses, checkStore, checkTrust } from "./checks.ts";

interface Options {
  directory: string;
  load: boolean;
  json?: boolean;
}

interface Check {
  name: string;
  findings: Finding[];
}

export default function define(command: Command): void {
  inProject(command)
    .option("--no-load", "do not start the hosts to see that they load Belay")
    .option("--json", "print one JSON object")
    .action(doctor);
  examples(command, "doctor", "doctor --no-load --json");
}

async function doctor({ directory, load, json }: Options): Promise<never> {
  requireDirectory(directory);
  const checks = [await check("store", checkStore), await check("processes", checkProcesses)];
  // Trust and the record of the install are in the store, so nothing else can be judged without it.
  if (!checks[0]?.findings.length) checks.push(...(await checkProject(directory, load)));

  const findings = checks.flatMap(({ name, findings }) =>
    findings.map(({ problem, fix, warning }) => ({ check: name, level: warning ? "warning" : "fault", problem, fix })),
  );
  const faults = findings.filter(({ level }) => level === "fault").length;
  const checked = checks.map(({ name }) => name);
  const lines = findings.flatMap(({ check, level, problem, fix }): Line[] => [
    [
      [`${level} `, level === "fault" ? "bad" : "busy"],
      [`${check}: `, "strong"],
      [printable(problem), "plain"],
    ],
    [[`  ${printable(fix)}`, "muted"]],
  ]);
  const warnings = findings.length > faults ? `, ${count(findings.length - faults, "warning")}` : "";
  lines.push([
    [faults ? `${count(faults, "fault")}${warnings}.` : `No faults${warnings}.`, faults ? "bad" : "good"],
    [` Checked ${checked.join(", ")}${load ? "" : "; no load test"}.`, "muted"],
  ]);
  const report = json ? JSON.stringify({ ok: !faults, loadTest: load, checked, findings }) : paint(lines);
  await new Promise((resolve) => process.stdout.write(`${report}\n`, resolve));
  // A host that hung in the load test would keep this process alive. Its watchdog ends it.
  process.exit(faults ? 1 : 0);
}

/** A check that cannot run is a finding, and does not stop the others. */
async function check(name: string, run: () => Promise<Finding[]> | Finding[]): Promise<Check> {
  try {
    return { name, findings: await run() };
  } catch (error) {
    return { name, findings: [{ problem: messageOf(error), fix: "Correct that, then run `belay doctor` again." }] };
  }
}

async function checkProject(directory: string, load: boolean): Promise<Check[]> {
  const belay = new Belay(directory, features, bareHost);
  await belay.dispose();
  const { hosts, survey } = await checkHosts(belay, load);
  const { disabled_features } = belay.config.read(coreSettings);
  const checks = await Promise.all([
    check("config", () => checkConfig(belay)),
    check("trust", () => checkTrust(belay)),
    ...features.flatMap(({ name, doctor }) =>
      doctor && !disabled_features.includes(name) ? check(name, () => doctor(belay, survey)) : [],
    ),
  ]);
  // What a session would warn of at its start, unless a check has said it with a better fix.
  const said = checks.flatMap(({ findings }) => findings.map(({ problem }) => problem));
  const rest = [...new Set(belay.warnings)].filter((text) => !said.includes(text) && !text.includes("`belay trust`"));
  const fix = "Correct the file or key that is named, or remove it.";
  return [...hosts, ...checks, { name: "start-up", findings: rest.map((problem) => ({ problem, fix })) }];
}

async function checkHosts(
  { directory, kit: { agents } }: Belay,
  load: boolean,
): Promise<{ hosts: Check[]; survey?: Survey }> {
  const listed = new Set<string>();
  let survey: Survey | undefined;
  const results = await Promise.all(
    drivers.map(async (driver) => ({
      driver,
      ...(await check(driver.name, async () => {
        const checkup = await driver.doctor({ directory, agents, load });
        if (checkup.listed) listed.add(driver.name);
        survey ??= checkup.survey;
        return checkup.findings;
      })),
    })),
  );
  const hosts = results.filter(
    ({ driver, findings }) => findings.length || listed.has(driver.name) || isOnPath(driver),
  );
  for (const { name, findings } of hosts.filter(({ name }) => !listed.has(name))) {
    const fix = `Run \`belay install --host ${name}\`.`;
    if (!findings.length) findings.push({ problem: `Belay is not in ${name}.`, fix, warning: listed.size > 0 });
  }
  const names = drivers.map(({ name }) => name).join(", ");
  const none = { problem: "No host was found.", fix: `Put one of ${names} on PATH, then run \`belay install\`.` };
  return { survey, hosts: hosts.length ? hosts : [{ name: "hosts", findings: [none] }] };
}
