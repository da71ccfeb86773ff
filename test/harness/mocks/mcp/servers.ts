import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { sampleServer } from "./sample.js";

export const stdioServer = { command: process.execPath, args: [fileURLToPath(new URL("stdio.js", import.meta.url))] };

/** Serves `handle`, a function from Request to Response, on loopback until the test ends. */
async function listen(handle) {
  const served = { requests: [] };
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const request = new Request(served.origin + incoming.url, {
      method,
      headers,
      body: (await text(incoming)) || undefined,
    });
    served.requests.push(request);
    const response = await handle(request, served);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    Readable.from(response.body ?? []).pipe(outgoing);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  served.origin = `http://127.0.0.1:${server.address().port}`;
  served.url = `${served.origin}/mcp`;
  return served;
}

export const httpServer = () => listen(createMcpHandler(sampleServer).fetch);

export const silentServer = () => listen(() => new Promise(() => {}));

/** The sample server behind OAuth. Set `valid` to expire its token, and `needs` to demand a scope. */
export function oauthServer() {
  const mcp = createMcpHandler(sampleServer);
  let asked: URLSearchParams;
  let issued = 0;
  return listen(async (request, served) => {
    const { origin, url } = served;
    const { pathname, searchParams } = new URL(request.url);
    const refuse = (status, why = "") =>
      new Response(null, {
        status,
        headers: { "www-authenticate": `Bearer ${why}resource_metadata="${origin}/about"` },
      });
    switch (pathname) {
      case "/about":
        return Response.json({ resource: url, authorization_servers: [origin] });
      case "/.well-known/oauth-authorization-server":
        return Response.json({
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        });
      case "/register":
        return Response.json({ ...(await request.json()), client_id: "registered" }, { status: 201 });
      case "/authorize":
        asked = searchParams;
        return Response.redirect(
          `${asked.get("redirect_uri")}?${served.declines ? "error=access_denied" : "code=c"}&state=${asked.get("state")}`,
        );
      case "/token": {
        const form = new URLSearchParams(await request.text());
        const proof = createHash("sha256")
          .update(form.get("code_verifier") ?? "")
          .digest("base64url");
        const proven = proof === asked.get("code_challenge") || form.get("refresh_token") === `refresh-${issued}`;
        if (!proven || form.get("resource") !== url) return Response.json({ error: "invalid_grant" }, { status: 400 });
        served.valid = `access-${++issued}`;
        served.scope = asked.get("scope") ?? "";
        return Response.json({
          access_token: served.valid,
          refresh_token: `refresh-${issued}`,
          token_type: "Bearer",
          scope: served.scope,
        });
      }
      case "/mcp":
        if (request.headers.get("authorization") !== `Bearer ${served.valid}`) return refuse(401);
        if (!served.scope.includes(served.needs ?? ""))
          return refuse(403, `error="insufficient_scope", scope="${served.needs}", `);
        return mcp.fetch(request);
      default:
        return new Response(null, { status: 404 });
    }
  });
}
