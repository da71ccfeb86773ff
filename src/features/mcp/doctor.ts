import { resolve } from "node:path";
import which from "which";
import type { Finding } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { messageOf } from "../../core/util/text.ts";
import { Catalog } from "./catalog.ts";
import type { Server } from "./server.ts";
import { expanded } from "./variables.ts";

/** Finds the servers that cannot start, without starting or contacting any. */
export async function doctor(project: Project): Promise<Finding[]> {
  const catalog = new Catalog(project);
  const servers = catalog.all().filter((server) => catalog.isTrusted(server));
  const unstartable = servers.flatMap((server) => {
    const [cause, remedy] = obstacle(project, server) ?? [];
    const problem = `The server "${server.name}" cannot start: ${cause}.`;
    // A skill's server is needed only once the skill is used.
    return cause
      ? { problem, fix: `${remedy}, or add "${server.name}" to disabled_mcps.`, warning: !!server.skill }
      : [];
  });
  return [...[...catalog.problems].map((problem) => ({ problem, fix: "Correct that file." })), ...unstartable];
}

function obstacle(project: Project, server: Server): [cause: string, remedy: string] | undefined {
  try {
    const { command, url, cwd = ".", env } = expanded(project, server);
    if (url && !(/^https?:/i.test(url) && URL.canParse(url))) return ["its url is no http address", "Correct it"];
    const program = command?.includes("/") ? resolve(project.directory, cwd, command) : command;
    const isMissing = program && !which.sync(program, { nothrow: true, path: env?.PATH });
    return isMissing ? [`there is no program ${command}`, "Install it"] : undefined;
  } catch (error) {
    return [messageOf(error), "Provide the variable"];
  }
}
