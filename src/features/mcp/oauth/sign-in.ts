import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from "@modelcontextprotocol/client";
import { withinLimit } from "../../../core/dispatcher.ts";
import type { Definition } from "../settings.ts";
import type { Credentials, Login } from "./login.ts";
import { oauthProvider } from "./provider.ts";

const APPROVAL_LIMIT_MS = 300_000;
const REQUEST_LIMIT_MS = 30_000;

const fetchFn = (url: string | URL, init?: RequestInit): Promise<Response> =>
  fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_LIMIT_MS) });

/** Takes the user through the server's consent page. An earlier login stays until this one has succeeded. */
export async function signIn(
  login: Login,
  { clientId, scopes, callbackPort }: Definition["oauth"] & {},
  open: (page: URL) => void,
): Promise<void> {
  const listener = createServer().listen(callbackPort ?? 0, "127.0.0.1");
  await once(listener, "listening");
  try {
    const credentials: Credentials = { client: clientId ? { client_id: clientId } : undefined };
    const store = { read: () => credentials, update: (change: Credentials) => void Object.assign(credentials, change) };
    const state = randomUUID();
    const provider: OAuthClientProvider = {
      ...oauthProvider(store, `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`),
      state: () => state,
      redirectToAuthorization(page) {
        if (!/^https?:$/.test(page.protocol)) throw new Error("The server's login page is not a web address.");
        open(page);
      },
    };
    const challenge = await challengeOf(login.url);
    const wanted = [scopes ?? challenge.scope ?? [], login.read().wantedScope ?? []]
      .flat()
      .flatMap((list) => list.split(/[\s,]+/));
    const options = {
      serverUrl: login.url,
      resourceMetadataUrl: challenge.resourceMetadataUrl,
      scope: [...new Set(wanted)].join(" "),
      fetchFn,
    };

    const callback = callbackWith(listener, state);
    await auth(provider, options);
    const answer = await withinLimit(callback, APPROVAL_LIMIT_MS);
    const authorizationCode = answer.get("code");
    if (!authorizationCode)
      throw new Error(`The login was refused: ${answer.get("error_description") ?? answer.get("error")}`);
    await auth(provider, { ...options, authorizationCode, iss: answer.get("iss") ?? undefined });
    login.replace(credentials);
  } finally {
    listener.close().closeAllConnections();
  }
}

/** A server's refusal of a request without a token says where its metadata is, and which scopes it wants. */
async function challengeOf(url: string): Promise<ReturnType<typeof extractWWWAuthenticateParams>> {
  const response = await fetchFn(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

function callbackWith(listener: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve) => {
    listener.on("request", (request, response) => {
      const answer = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
      if (answer.get("state") !== state)
        return void response.writeHead(400).end("This is not the login that Belay waits for.");
      response.end("You can close this page and go back to the terminal.", () => resolve(answer));
    });
  });
}
