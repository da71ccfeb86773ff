import { suggest } from "../core/util/text.ts";
import { claude } from "./claude/driver.ts";
import { codex } from "./codex/driver.ts";
import { type HostDriver, UsageError } from "./driver.ts";
import { openCode } from "./opencode/driver.ts";
import { piNamed } from "./pi/driver.ts";
import { findProgram } from "./shared/program.ts";

export const drivers: HostDriver[] = [openCode, codex, claude, piNamed("pi"), piNamed("senpi")];

/** A host is named after its program. */
export const isOnPath = ({ name }: HostDriver): boolean => findProgram(name) !== undefined;

export function driverNamed(name: string): HostDriver {
  const driver = drivers.find((candidate) => candidate.name === name);
  const names = drivers.map((candidate) => candidate.name);
  if (!driver) throw new UsageError(`There is no host "${name}". ${suggest(name, names)}`);
  return driver;
}
