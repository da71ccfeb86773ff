import { pinnedProgram } from "../../src/hosts/pinned.ts";

/** What a scenario needs to know of a real host: where it is, and how a model calls its tools. */
const all = [
  {
    name: "opencode-1",
    program: () => pinnedProgram("opencode-1", "opencode"),
    fileArgument: "filePath",
    shell: (command) => ({ tool: "bash", args: { command, description: "Run a command" } }),
    read: (filePath, more = {}) => ({ tool: "read", args: { filePath, ...more } }),
    write: (filePath, content) => ({ tool: "write", args: { filePath, content } }),
  },
  {
    name: "opencode-2",
    program: () => pinnedProgram("opencode-2", "opencode"),
    fileArgument: "path",
    shell: (command) => ({ tool: "shell", args: { command } }),
    read: (path, more = {}) => ({ tool: "read", args: { path, ...more } }),
    write: (path, content) => ({ tool: "write", args: { path, content } }),
  },
];

/** `HOSTS=opencode-2 npm test` runs the scenarios on the named hosts alone. */
export const hosts = all.filter(({ name }) => process.env.HOSTS?.split(",").includes(name) ?? true);
