import { hosts } from "./hosts.ts";

/** Installs the pinned hosts once, before the test files race to. */
export function setup() {
  for (const host of hosts) host.program();
}
