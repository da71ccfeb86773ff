import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { writeFileSync } from "atomically";
import { readText } from "../../../core/system/files.ts";
import { stateFolder } from "../../../core/system/paths.ts";
import { digest } from "../../../core/util/text.ts";

export interface Credentials {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  expiresAt?: number;
  discovery?: OAuthDiscoveryState;
  /** Scopes that the server has since asked for, which the next login requests. */
  wantedScope?: string;
}

/** The stored login for one address. It goes by address, so no server gets another's token by taking its name. */
export class Login {
  private readonly file: string;

  constructor(readonly url: string) {
    this.file = join(stateFolder(), "mcp-oauth", `${digest(new URL(url).href).slice(0, 32)}.json`);
  }

  read(): Credentials {
    return JSON.parse(readText(this.file) ?? "{}");
  }

  update(change: Credentials): void {
    this.replace({ ...this.read(), ...change });
  }

  replace(credentials: Credentials): void {
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    writeFileSync(this.file, JSON.stringify(credentials), { mode: 0o600 });
  }

  remove(): void {
    rmSync(this.file, { force: true });
  }
}
