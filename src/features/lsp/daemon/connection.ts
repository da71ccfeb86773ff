import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  CancellationTokenSource,
  createMessageConnection,
  ErrorCodes,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import type {
  ClientCapabilities,
  ConfigurationParams,
  InitializeResult,
  ServerCapabilities,
} from "vscode-languageserver-protocol";
import { valueAt } from "../../../core/config/prune.ts";
import { supervise } from "../../../core/system/processes.ts";
import { clip } from "../../../core/util/text.ts";
import type { Job, Launch } from "./protocol.ts";

const CAPABILITIES: ClientCapabilities = {
  general: { positionEncodings: ["utf-16"] },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    workspaceEdit: { documentChanges: true },
  },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    rename: { prepareSupport: true },
    callHierarchy: {},
  },
};

/** ContentModified and ServerCancelled, with which a server asks for the same request again. */
const RETRY_CODES = [-32801, -32802];
const RETRY_AFTER_MS = 100;

/** One language server's process, and JSON-RPC to it. */
export class Connection {
  readonly launch: Launch;
  readonly pid?: number;
  readonly rpc: MessageConnection;
  readonly ready: Promise<void>;
  capabilities: ServerCapabilities = {};
  crashed = false;
  private readonly end = new AbortController();
  /** Aborts, with the reason, when the server is gone. */
  readonly ended = this.end.signal;
  private readonly timeoutMs: number;

  constructor({ launch, env, timeoutMs }: Job) {
    const [program = "", ...args] = launch.command;
    const { child, stop } = supervise(program, args, { cwd: launch.root, env: { ...env, ...launch.env } });
    this.launch = launch;
    this.pid = child.pid;
    this.timeoutMs = timeoutMs;

    let complaint = "";
    child.stderr.on("data", (chunk) => {
      complaint = (complaint + chunk).slice(-300);
    });
    child.once("error", (error) => this.stop(`could not start: ${error.message}`));
    child.once("close", (code, signal) => {
      this.crashed = !this.ended.aborted;
      this.stop(`exited (${signal ?? code}) ${clip(complaint, 300)}`.trim());
    });
    this.ended.addEventListener("abort", stop);

    this.rpc = createMessageConnection(child.stdout, child.stdin);
    this.rpc.onRequest("workspace/configuration", ({ items }: ConfigurationParams) =>
      items.map(({ section }) => valueAt(launch.initialization, section?.split(".") ?? []) ?? null),
    );
    this.rpc.onRequest("workspace/applyEdit", () => ({ applied: false }));
    this.rpc.onRequest(() => null);
    this.rpc.listen();
    this.ready = this.initialize();
    this.ready.catch((error) => this.stop(`could not start: ${error.message}`));
  }

  stop(reason: string): void {
    this.end.abort(new Error(`${this.launch.id} ${reason}`));
  }

  notify(method: string, params: object): void {
    const send = async (): Promise<void> => this.rpc.sendNotification(method, params);
    // A write fails only when the server is gone, which its exit reports.
    send().catch(() => {});
  }

  /** A server that does not answer in time counts as hung and is stopped, even if the client has given up by then. */
  async request<Result>(method: string, params: object, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    const timer = setTimeout(() => this.stop(`timed out after ${this.timeoutMs / 1000} s`), this.timeoutMs);
    const cancellation = new CancellationTokenSource();
    const answer = this.send<Result>(method, params, cancellation).finally(() => clearTimeout(timer));
    return this.unlessEnded(answer, signal).finally(() => signal?.aborted && cancellation.cancel());
  }

  /** Settles as `work` does, or rejects as soon as the server is gone or `signal` aborts. */
  unlessEnded<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const signals = signal ? [this.ended, signal] : [this.ended];
    return new Promise((resolve, reject) => {
      const onAbort = (): void => reject(signals.find(({ aborted }) => aborted)?.reason);
      if (signals.some(({ aborted }) => aborted)) onAbort();
      for (const each of signals) each.addEventListener("abort", onAbort);
      work.then(resolve, reject).finally(() => {
        for (const each of signals) each.removeEventListener("abort", onAbort);
      });
    });
  }

  private async send<Result>(method: string, params: object, cancellation: CancellationTokenSource): Promise<Result> {
    while (!this.ended.aborted && !cancellation.token.isCancellationRequested) {
      try {
        return await this.rpc.sendRequest<Result>(method, params, cancellation.token);
      } catch (error) {
        const refused = error instanceof ResponseError && error.code !== ErrorCodes.MessageWriteError;
        if (refused && !RETRY_CODES.includes(error.code))
          throw new Error(`${this.launch.id} failed: ${clip(error.message, 300)}`);
        await delay(RETRY_AFTER_MS);
      }
    }
    throw this.ended.reason ?? new Error("cancelled");
  }

  private async initialize(): Promise<void> {
    const { root, initialization } = this.launch;
    const uri = pathToFileURL(root).href;
    const { capabilities } = await this.request<InitializeResult>("initialize", {
      processId: process.pid,
      clientInfo: { name: "belay" },
      rootUri: uri,
      workspaceFolders: [{ uri, name: basename(root) }],
      initializationOptions: initialization,
      capabilities: CAPABILITIES,
    });
    this.capabilities = capabilities;
    this.notify("initialized", {});
    // Some servers do nothing until they have been told of their settings.
    this.notify("workspace/didChangeConfiguration", { settings: initialization });
  }
}
