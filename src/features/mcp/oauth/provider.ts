import type { OAuthClientProvider, SdkLogger } from "@modelcontextprotocol/client";
import { log } from "../../../core/system/log.ts";
import type { Login } from "./login.ts";

type CredentialStore = Pick<Login, "read" | "update">;

/** The SDK would write to the console, which is the host's screen. */
export const sdkLogger: SdkLogger = { warn: (message) => log(String(message)) };

/** Sends and refreshes stored tokens. It never opens a browser: where that is needed, the request fails. */
export function oauthProvider(store: CredentialStore, redirectUrl = "http://127.0.0.1/callback"): OAuthClientProvider {
  let verifier = "";
  return {
    redirectUrl,
    sdkLogger,
    clientMetadata: {
      client_name: "Belay",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => store.read().client,
    saveClientInformation: (client) => store.update({ client }),
    tokens: () => store.read().tokens,
    saveTokens: (tokens) =>
      store.update({ tokens, expiresAt: tokens.expires_in && Date.now() + tokens.expires_in * 1000 }),
    discoveryState: () => store.read().discovery,
    saveDiscoveryState: (discovery) => store.update({ discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    redirectToAuthorization: (url) => store.update({ wantedScope: url.searchParams.get("scope") ?? undefined }),
    invalidateCredentials(what) {
      if (what === "all" || what === "tokens") store.update({ tokens: undefined, expiresAt: undefined });
      if (what === "all" || what === "discovery") store.update({ discovery: undefined });
    },
  };
}
