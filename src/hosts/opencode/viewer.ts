import { parseArgs } from "node:util";

/** What OpenCode 1 gives as its address while it is not listening. Another server may well have that port. */
const PLACEHOLDER = "http://localhost:4096/";

export const viewerV1 = (server: URL, directory: string, sessionId: string): string[] | undefined =>
  server.href === PLACEHOLDER
    ? undefined
    : [process.execPath, "attach", server.origin, "--session", sessionId, "--dir", directory];

export const isService = process.argv.includes("--service");

/** OpenCode 2 tells a plugin no address, so only the service and a server with a given port and password can be reached. */
export function viewerV2(sessionId: string): string[] | undefined {
  const options = { port: { type: "string" }, hostname: { type: "string" } } as const;
  const { port, hostname = "127.0.0.1" } = parseArgs({ options, strict: false, args: process.argv.slice(2) }).values;
  const hasPassword = process.env.OPENCODE_PASSWORD || process.env.OPENCODE_SERVER_PASSWORD;
  if (isService) return [process.execPath, "-s", sessionId];
  if (!Number(port) || !hasPassword) return undefined;
  const host = String(hostname).includes(":") ? `[${hostname}]` : hostname;
  return [process.execPath, "--server", `http://${host}:${port}`, "-s", sessionId];
}
