import { spawn } from "node:child_process";
import { Argument, type Command } from "commander";
import type { Project } from "../../core/project.ts";
import { printable } from "../../core/util/text.ts";
import { Catalog, expanded, Login, loadSignIn, type Server } from "../../features/mcp/index.ts";
import { UsageError } from "../../hosts/driver.ts";
import { openProject } from "../open-project.ts";
import { exitingWith, inProject, portNumber } from "../options.ts";

interface Options {
  directory: string;
  serverUrl?: string;
  clientId?: string;
  scopes?: string[];
  port?: number;
}

const OPENERS: Record<string, string> = { darwin: "open", win32: "explorer" };

export function defineOauth(command: Command): void {
  inProject(command)
    .addArgument(new Argument("<action>").choices(["login", "logout", "status"]))
    .argument("[server]", "the server's name")
    .option("--server-url <url>", "its address, if no config names it")
    .option("--client-id <id>", "a client that is already registered with it")
    .option("--scopes <scopes...>", "the scopes to ask for")
    .option("--port <number>", "the port of that client's redirect address", portNumber)
    .action(exitingWith(oauth));
}

async function oauth(
  action: "login" | "logout" | "status",
  name: string | undefined,
  options: Options,
): Promise<number> {
  const project = openProject(options.directory);
  const catalog = new Catalog(project);
  if (!name && action !== "status") throw new UsageError(`Name the server: belay mcp oauth ${action} <server>`);
  if (!name) {
    const remote = catalog.all().filter((server) => server.definition.url && catalog.isTrusted(server));
    for (const server of remote) console.log(printable(`${server.name}: ${statusOf(project, server)}`));
    return 0;
  }

  const server: Server = options.serverUrl
    ? { name, origin: "user", definition: { url: options.serverUrl } }
    : catalog.named(name);
  const login = loginOf(project, server);
  if (action === "logout") login.remove();
  if (action === "login") {
    const known = expanded(project, server).oauth;
    const { clientId = known?.clientId, scopes = known?.scopes, port = known?.callbackPort } = options;
    await (await loadSignIn())(login, { clientId, scopes, callbackPort: port }, openInBrowser);
  }
  console.log(printable(`${name}: ${statusOf(project, server)}`));
  return action === "status" && !login.read().tokens ? 1 : 0;
}

function loginOf(project: Project, server: Server): Login {
  const { url } = server.definition;
  if (!url) throw new UsageError(`${server.name} is a local program, which has no login.`);
  return new Login(expanded(project, { ...server, definition: { url } }).url ?? url);
}

function statusOf(project: Project, server: Server): string {
  try {
    const { tokens, expiresAt, wantedScope } = loginOf(project, server).read();
    if (!tokens) return "not logged in";
    if (expiresAt && expiresAt < Date.now() && !tokens.refresh_token) return "expired; log in again";
    return `logged in${tokens.scope ? ` (${tokens.scope})` : ""}${wantedScope ? `; log in again to grant ${wantedScope}` : ""}`;
  } catch (error) {
    return (error as Error).message;
  }
}

function openInBrowser(page: URL): void {
  console.error(`Open this page to log in:\n${page}`);
  const opener = process.env.BROWSER || OPENERS[process.platform] || "xdg-open";
  // Without a browser, the printed address does the job.
  spawn(opener, [page.href], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
