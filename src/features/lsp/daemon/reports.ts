import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type {
  Diagnostic,
  FullDocumentDiagnosticReport,
  PublishDiagnosticsParams,
  RegistrationParams,
} from "vscode-languageserver-protocol";
import { readText } from "../../../core/system/files.ts";
import { pathOfUrl } from "../../../core/system/paths.ts";
import type { Connection } from "./connection.ts";
import type { Document, Documents } from "./documents.ts";
import { askTsserver, TSSERVER_COMMAND } from "./tsserver.ts";

/** How long a push must stand before it counts, since servers send a report in parts. */
const SETTLED_MS = 100;
/** The same for a push that names no version while earlier texts are unanswered: it may be about one of those. */
const DOUBTFUL_MS = 1500;
const CLOSING_MS = 200;

/** Gets diagnostics that are about a document's present text, from a server that pulls or pushes. */
export class Reports {
  private readonly events = new EventEmitter();
  private registeredPull = false;
  private namesVersions = false;

  constructor(
    private readonly connection: Connection,
    private readonly documents: Documents,
  ) {
    connection.rpc.onNotification("textDocument/publishDiagnostics", (push) => this.receive(push));
    connection.rpc.onRequest("client/registerCapability", ({ registrations }: RegistrationParams) => {
      this.registeredPull ||= registrations.some(({ method }) => method === "textDocument/diagnostic");
      this.events.emit("news");
      return null;
    });
  }

  /** Asks for a report, if the server can be asked. */
  pull({ uri }: Document, signal?: AbortSignal): Promise<Diagnostic[]> | undefined {
    if (!this.pulls) return undefined;
    if (this.wrapsTsserver) return askTsserver(this.connection, uri, signal);
    return this.connection
      .request<FullDocumentDiagnosticReport | null>("textDocument/diagnostic", { textDocument: { uri } }, signal)
      .then((report) => report?.items ?? Promise.reject(new Error(`${this.connection.launch.id} gave no report`)));
  }

  async fresh(document: Document, timeoutMs: number, signal: AbortSignal): Promise<Diagnostic[]> {
    return this.pull(document, signal) ?? this.pushed(await this.prompt(document), timeoutMs / 4, signal);
  }

  /** Waits until a server that works through its open files in the background has seen these. */
  async parsed(documents: Document[], signal: AbortSignal): Promise<void> {
    if (this.pulls || !this.connection.capabilities.documentSymbolProvider) return;
    for (const { uri } of documents.filter(({ pushed }) => !pushed)) {
      await this.connection.request("textDocument/documentSymbol", { textDocument: { uri } }, signal);
    }
  }

  private get wrapsTsserver(): boolean {
    return this.connection.capabilities.executeCommandProvider?.commands.includes(TSSERVER_COMMAND) ?? false;
  }

  private get pulls(): boolean {
    return this.registeredPull || this.wrapsTsserver || Boolean(this.connection.capabilities.diagnosticProvider);
  }

  /** Sees to it that a push is on its way. Opening a file anew is the one way to make every server look again. */
  private async prompt({ file, uri, text, outdated, pushed }: Document): Promise<Document> {
    if (outdated) {
      this.documents.close(file);
      // Closing draws an empty push, which must be out of the way first.
      await Promise.race([this.ping(), delay(CLOSING_MS)]);
      this.documents.set(file, text);
    }
    const sync = this.connection.capabilities.textDocumentSync;
    if ((outdated || !pushed) && typeof sync === "object" && sync.save && text === readText(file)) {
      this.connection.notify("textDocument/didSave", { textDocument: { uri }, text });
    }
    return this.documents.use(file);
  }

  private async pushed(document: Document, limitMs: number, signal: AbortSignal): Promise<Diagnostic[]> {
    const deadline = Date.now() + limitMs;
    for (;;) {
      // A server may register for pulls at any time, and then stop pushing.
      const pulled = this.pull(document, signal);
      if (pulled) return pulled;
      const { pushed, unanswered } = document;
      const due = pushed ? pushed.at + (pushed.exact || unanswered <= 0 ? SETTLED_MS : DOUBTFUL_MS) : deadline;
      if (Date.now() < due && Date.now() < deadline) {
        const timeout = AbortSignal.timeout(Math.max(1, due - Date.now()));
        const newsOrDue = once(this.events, "news", { signal: timeout }).catch(() => {});
        await this.connection.unlessEnded(newsOrDue, signal);
      } else if (pushed && Date.now() >= due) {
        document.unanswered = 0;
        return pushed.diagnostics;
      } else {
        document.outdated = true;
        void this.ping();
        throw new Error(`${this.connection.launch.id} timed out: no report within ${limitMs / 1000} s`);
      }
    }
  }

  /** A live server refuses this at once. A hung one is stopped when the request's time is up. */
  private ping(): Promise<unknown> {
    return this.connection.request("belay/ping", {}).catch(() => {});
  }

  private receive({ uri, version, diagnostics }: PublishDiagnosticsParams): void {
    const document = uri.startsWith("file:") ? this.documents.open.get(pathOfUrl(uri)) : undefined;
    const exact = typeof version === "number";
    this.namesVersions ||= exact;
    if (!document || (this.namesVersions && version !== document.version)) return;
    document.unanswered--;
    document.pushed = { diagnostics, at: Date.now(), exact };
    this.events.emit("news");
  }
}
