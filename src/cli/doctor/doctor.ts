import type { Command } from "commander";
import { Belay } from "../../core/belay.ts";
import { coreSettings } from "../../core/config/schema.ts";
import type { Finding, Line } from "../../core/feature.ts";
import type { Survey } from "../../core/host.ts";
import { muted, plain, strong } from "../../core/lines.ts";
import { count, messageOf, printable } from "../../core/util/text.ts";
import { features } from "../../features/index.ts";
import type { Checkup } from "../../hosts/driver.ts";
import { drivers, isOnPath } from "../../hosts/index.ts";
import { bareHost } from "../../hosts/mcp/bare.ts";
import { requireDirectory } from "../open-project.ts";
import { examples, inProject } from "../options.ts";
import { paint } from "../paint.ts";
import { print } from "../terminal.ts";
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
    [[`${level} `, level === "fault" ? "bad" : "busy"], strong(`${check}: `), plain(printable(problem))],
    [muted(`  ${printable(fix)}`)],
  ]);
  const warnings = findings.length > faults ? `, ${count(findings.length - faults, "warning")}` : "";
  lines.push([
    [faults ? `${count(faults, "fault")}${warnings}.` : `No faults${warnings}.`, faults ? "bad" : "good"],
    muted(` Checked ${checked.join(", ")}${load ? "" : "; no load test"}.`),
  ]);
  const report = json ? JSON.stringify({ ok: !faults, loadTest: load, checked, findings }) : paint(lines);
  await print(process.stdout, report);
  // A host that hung in the load test would keep this process alive. Its watchdog ends it.
  process.exit(faults ? 1 : 0);
}

/** A check that cannot run is a finding, and does not stop the others. */
function crashed(error: unknown): Finding {
  return { problem: messageOf(error), fix: "Correct that, then run `belay doctor` again." };
}

async function check(name: string, run: () => Promise<Finding[]> | Finding[]): Promise<Check> {
  try {
    return { name, findings: await run() };
  } catch (error) {
    return { name, findings: [crashed(error)] };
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

async function checkHosts({ directory, kit }: Belay, load: boolean): Promise<{ hosts: Check[]; survey?: Survey }> {
  const found = await Promise.all(
    drivers.map(async (driver) => {
      const checkup = await driver
        .doctor({ directory, agents: kit.agents, load })
        .catch((error): Checkup => ({ listed: false, findings: [crashed(error)] }));
      return { ...checkup, name: driver.name, driver };
    }),
  );
  const survey = found.find((host) => host.survey)?.survey;
  const hosts = found.filter(({ driver, findings, listed }) => findings.length || listed || isOnPath(driver));
  const warning = hosts.some(({ listed }) => listed);
  for (const { name, findings, listed } of hosts) {
    const fix = `Run \`belay install --host ${name}\`.`;
    if (!listed && !findings.length) findings.push({ problem: `Belay is not in ${name}.`, fix, warning });
  }
  const names = drivers.map(({ name }) => name).join(", ");
  const none = { problem: "No host was found.", fix: `Put one of ${names} on PATH, then run \`belay install\`.` };
  return { survey, hosts: hosts.length ? hosts : [{ name: "hosts", findings: [none] }] };
}
