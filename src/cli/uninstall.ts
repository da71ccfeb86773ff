import { UsageError } from "../hosts/driver.ts";
import { driverNamed } from "../hosts/index.ts";
import { agreed } from "./terminal.ts";

export default async function uninstall({ host, yes }: { host: string; yes?: boolean }): Promise<number> {
  const driver = driverNamed(host);
  if (!driver.uninstall) throw new UsageError(`Remove Belay from the config of ${driver.name} by hand.`);
  if (!yes && !(await agreed(`Remove Belay from ${driver.name}?`))) return 1;
  console.log(await driver.uninstall());
  return 0;
}
