import { pinnedProgram } from "../../../src/hosts/pinned.ts";
import { EVERY_HOST, hostsAmong } from "./hosts.ts";

/** Installs the pinned hosts and language servers once, before the test files race to. */
export function setup() {
  for (const host of hostsAmong(EVERY_HOST)) host.program();
  pinnedProgram("language-servers", "pyright-langserver");
}
