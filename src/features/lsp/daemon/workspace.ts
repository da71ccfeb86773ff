import { pathToFileURL } from "node:url";
import type { Diagnostic } from "vscode-languageserver-protocol";
import { readText } from "../../../core/system/files.ts";
import { digest } from "../../../core/util/text.ts";
import { handles } from "../servers.ts";
import type { Connection } from "./connection.ts";
import { DELETED, Disk } from "./disk.ts";
import { type Document, Documents } from "./documents.ts";
import type { Job } from "./protocol.ts";
import { Reports } from "./reports.ts";

const KEPT_OPEN = 40;
const KEPT_REPORTS = 20;

/** Keeps one server's idea of the files true, and runs jobs against it. */
export class Workspace {
  private readonly documents: Documents;
  private readonly reports: Reports;
  private readonly disk: Disk;
  /** What one edit left is what the next one finds, which saves checking it again. */
  private readonly recent = new Map<string, Diagnostic[]>();

  constructor(private readonly connection: Connection) {
    this.documents = new Documents(connection);
    this.reports = new Reports(connection, this.documents);
    this.disk = new Disk(connection.launch);
  }

  async run(job: Job, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    if (job.kind === "warm" && this.documents.open.has(job.file)) return null;
    const recalled = job.mayRecall && this.recent.get(this.stateOf(job));
    if (recalled) return recalled;
    await this.connection.unlessEnded(this.connection.ready, signal);
    const files = [...new Set([job.file, ...(job.others ?? [])])];
    await this.synchronise(files, job);
    const documents = files.map((file) => this.documents.use(file));
    const document = documents[0] as Document;
    if (job.kind === "warm") {
      // Not awaited, so that an edit does not queue behind it.
      this.reports.pull(document)?.catch(() => {});
      return null;
    }
    if (job.kind === "request") {
      await this.reports.parsed(documents, signal);
      return this.connection.request(job.method, job.params, signal);
    }
    const report = await this.reports.fresh(document, job.timeoutMs, signal);
    this.recent.set(this.stateOf(job), report);
    for (const old of [...this.recent.keys()].slice(0, -KEPT_REPORTS)) this.recent.delete(old);
    return report;
  }

  private stateOf({ file, texts = {} }: Job): string {
    return digest(JSON.stringify([file, texts, this.disk.stateWithout(texts)]));
  }

  private async synchronise(files: string[], { texts = {}, launch }: Job): Promise<void> {
    const { open } = this.documents;
    const spare = [...open.keys()].filter((file) => !files.includes(file) && !(file in texts));
    const onDisk = await this.disk.changes([...open.keys(), ...files]);
    if (onDisk.length) {
      const changes = onDisk.map(({ file, type }) => ({ uri: pathToFileURL(file).href, type }));
      this.connection.notify("workspace/didChangeWatchedFiles", { changes });
    }
    // Some servers rely on watchers of their own, which may lag. An open file is known for sure.
    const touched = onDisk.filter(({ file, type }) => type !== DELETED && handles(launch, file)).slice(0, KEPT_OPEN);
    const changed = new Set([
      ...onDisk.map(({ file }) => file),
      ...Object.keys(texts).filter((file) => !open.has(file)),
    ]);
    const wasOpen = new Set(open.keys());
    for (const file of new Set([...wasOpen, ...touched.map(({ file }) => file), ...Object.keys(texts), ...files])) {
      const text = texts[file] ?? readText(file);
      if (text === undefined) this.documents.close(file);
      if (text === undefined || this.documents.set(file, text)) changed.add(file);
    }
    // A report may no longer hold once any other file has changed.
    for (const document of open.values()) {
      document.outdated ||= wasOpen.has(document.file) && changed.size > Number(changed.has(document.file));
    }
    for (const file of spare.slice(0, -KEPT_OPEN)) this.documents.close(file);
  }
}
