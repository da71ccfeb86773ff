import { EVERY_HOST, hostsAmong } from "./hosts.ts";

/** Installs the pinned hosts once, before the test files race to. */
export function setup() {
  for (const host of hostsAmong(EVERY_HOST)) host.program();
}
