import { pinnedProgram } from "../../../src/hosts/pinned.ts";
import { hookHosts } from "./hook-hosts.ts";
import { pi } from "./pi-host.ts";

/** What a scenario needs to know of a real host: where it is, and how a model calls its tools. */
const openCodes = [
  {
    name: "opencode-1",
    driver: "opencode",
    program: () => pinnedProgram("opencode-1", "opencode"),
    fileArgument: "filePath",
    shell: (command) => ({ tool: "bash", args: { command, description: "Run a command" } }),
    read: (filePath, more = {}) => ({ tool: "read", args: { filePath, ...more } }),
    write: (filePath, content) => ({ tool: "write", args: { filePath, content } }),
  },
  {
    name: "opencode-2",
    driver: "opencode",
    program: () => pinnedProgram("opencode-2", "opencode"),
    fileArgument: "path",
    shell: (command) => ({ tool: "shell", args: { command } }),
    read: (path, more = {}) => ({ tool: "read", args: { path, ...more } }),
    write: (path, content) => ({ tool: "write", args: { path, content } }),
  },
];

/** For the second argument of `onEachHost`. */
export const OPENCODES = openCodes.map(({ name }) => name);
export const HOOK_HOSTS = hookHosts.map(({ name }) => name);
export const EVERY_HOST = [...openCodes, ...hookHosts, pi].map(({ name }) => name);

export const hostNamed = (name) => [...openCodes, ...hookHosts, pi].find((host) => host.name === name);

/** The hosts with these names. `HOSTS=opencode-2,claude npm test` leaves out all others. */
export const hostsAmong = (names) =>
  names.filter((name) => process.env.HOSTS?.split(",").includes(name) ?? true).map(hostNamed);
