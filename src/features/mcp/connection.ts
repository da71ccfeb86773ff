import { resolve } from "node:path";
import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import manifest from "../../../package.json" with { type: "json" };
import { withinLimit } from "../../core/dispatcher.ts";
import type { Project } from "../../core/project.ts";
import { log } from "../../core/system/log.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import { Login } from "./oauth/login.ts";
import { oauthProvider, sdkLogger } from "./oauth/provider.ts";
import type { Server } from "./server.ts";
import { mcpSettings } from "./settings.ts";
import { SupervisedTransport } from "./stdio.ts";
import { expanded, visibleEnv } from "./variables.ts";

const GOODBYE_LIMIT_MS = 1000;

const isTimeout = (error: unknown): boolean => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

/** A refused request or one slow call leaves the server, and whatever state it holds, as it is. */
export const leavesUsable = (error: unknown): boolean => isTimeout(error) || error instanceof ProtocolError;

/** One connection to one server. It is never reopened: after a failure, the next use makes a new one. */
export class Connection {
  readonly client = new Client({ name: "belay", version: manifest.version }, { logger: sdkLogger });
  readonly ready: Promise<void>;
  closed = false;
  /** The tools as the server last listed them. */
  tools: Tool[] = [];
  private transport?: Transport;

  constructor(
    private readonly project: Project,
    private readonly server: Server,
  ) {
    this.client.onclose = () => {
      this.closed = true;
    };
    this.ready = this.open();
  }

  async listTools(options: RequestOptions): Promise<Tool[]> {
    this.tools = (await this.client.listTools(undefined, options)).tools;
    return this.tools;
  }

  async close(): Promise<void> {
    this.closed = true;
    if (this.transport instanceof StreamableHTTPClientTransport) {
      await withinLimit(this.transport.terminateSession(), GOODBYE_LIMIT_MS).catch(() => {});
    }
    await this.transport?.close().catch((error) => log(`Cannot close MCP server ${this.server.name}`, error));
  }

  /** Why a request failed, and what to do about it. */
  explain(error: unknown): string {
    const status = error instanceof SdkHttpError ? error.status : error instanceof SseError ? error.code : undefined;
    if (error instanceof UnauthorizedError || status === 401) {
      return `it refused access. The user must check its key, or run \`belay mcp oauth login ${this.server.name}\``;
    }
    if (isTimeout(error)) {
      return `it timed out after ${this.project.config.read(mcpSettings).mcp.call_timeout_seconds} s`;
    }
    const said = this.transport instanceof SupervisedTransport ? this.transport.lastWords : "";
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause.message : "";
    return clip([messageOf(error), status && `HTTP ${status}`, cause, said].filter(Boolean).join(": "), 1200);
  }

  private async open(): Promise<void> {
    const limit = this.project.config.read(mcpSettings).mcp.connect_timeout_seconds * 1000;
    this.transport = this.createTransport();
    // The SDK's own limit covers only the request, not the opening of the transport.
    await withinLimit(this.client.connect(this.transport, { timeout: 2 * limit }), limit).catch((error) => {
      throw /^no answer within/.test(messageOf(error)) ? new Error(`connecting timed out, ${error.message}`) : error;
    });
  }

  private createTransport(): Transport {
    const { type, command, args = [], env, cwd = ".", url = "", headers } = expanded(this.project, this.server);
    if (command) {
      const visible = { ...visibleEnv(this.project, this.server), ...env };
      return new SupervisedTransport(command, args, { cwd: resolve(this.project.directory, cwd), env: visible });
    }
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error("its url is not an http or https address");
    const login = new Login(url);
    const options = { requestInit: { headers }, authProvider: login.read().client && oauthProvider(login) };
    const HttpTransport = type?.toLowerCase() === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
    return new HttpTransport(new URL(url), options);
  }
}
