import { driverNamed } from "../hosts/index.ts";
import { agreed, confirm } from "./terminal.ts";

export default async function install(options: { host: string; yes?: boolean; trustHooks?: boolean }): Promise<number> {
  const { host, yes } = options;
  const driver = driverNamed(host);
  if (!yes && !(await agreed(`Add Belay to ${driver.name}?`))) return 1;
  const question = `Trust Belay's hooks in ${driver.name}? They run outside its sandbox.`;
  console.log(await driver.install({ trustHooks: async () => options.trustHooks ?? (!yes && confirm(question)) }));
  return 0;
}
