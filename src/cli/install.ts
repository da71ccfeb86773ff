import { UsageError } from "../hosts/driver.ts";
import { driverNamed } from "../hosts/index.ts";
import { confirm } from "./terminal.ts";

export default async function install({ host, yes }: { host: string; yes?: boolean }): Promise<number> {
  const driver = driverNamed(host);
  if (!yes && !process.stdin.isTTY) throw new UsageError("There is no terminal to ask on. Pass --yes.");
  if (!yes && !(await confirm(`Add Belay to ${driver.name}?`))) return 1;
  console.log(await driver.install());
  return 0;
}
