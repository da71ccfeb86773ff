import { EventEmitter, once } from "node:events";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { PluginInput } from "@opencode-ai/plugin";
import type { Agent, Config, Session as SessionInfo } from "@opencode-ai/sdk/v2";
import type {
  Attachment,
  Capabilities,
  Catalog,
  Host,
  HostAgent,
  StoredSession,
  TranscriptMessage,
} from "../../../core/host.ts";
import { slashed } from "../../../core/permissions.ts";
import type { HostSkill } from "../../../core/prompts/host-files.ts";
import type { Session } from "../../../core/session.ts";
import { log } from "../../../core/system/log.ts";
import { projectRoot } from "../../../core/system/paths.ts";
import type { Rule } from "../child-rules.ts";
import { runFormatters } from "../format.ts";
import { OpenCodeHost, sharedCapabilities } from "../host.ts";
import { ownFiles } from "../own-files.ts";
import { storedSession } from "../translate.ts";
import { viewerV1 } from "../viewer.ts";
import { catalogV1, hostAgentV1, modelFields, type Providers, ruleOf } from "./catalog.ts";
import { transcriptOf } from "./history.ts";

const STORE_LIMIT_MS = 30_000;

/** `opencode run` exits when its session first goes idle. */
export const isOneShot = process.argv.slice(2).includes("run");

/** The part of the plugin's client that takes any route. Its typed methods lag behind the server. */
interface RawClient {
  request(options: object): Promise<{ data?: unknown; error?: unknown }>;
}

const readsClaudeFiles = (): boolean =>
  !["", "_PROMPT"].some((part) => /^(1|true)$/i.test(process.env[`OPENCODE_DISABLE_CLAUDE_CODE${part}`] ?? ""));

export class HostV1 extends OpenCodeHost implements Host {
  readonly can: Capabilities = {
    todoTool: true,
    goalCommand: false,
    fileArgument: "filePath",
    loads: readsClaudeFiles()
      ? ownFiles(["AGENTS.md", "CLAUDE.md", "CONTEXT.md"], [join(homedir(), ".claude", "CLAUDE.md")])
      : ownFiles(["AGENTS.md", "CONTEXT.md"]),
    ...sharedCapabilities(),
  };
  /** Emits a session's id once a message of Belay's is in its history. */
  readonly stored = new EventEmitter();
  /** Sessions whose next message goes into the request that the host is about to make. */
  readonly inFlight = new Map<Session, (text: string) => Promise<void>>();
  /** Sessions whose latest message is only a notice, which the host would otherwise have the model answer. */
  readonly noticeOnly = new Set<Session>();
  /** Sessions whose next idle is not the end of a turn. */
  readonly skipped = new Set<Session>();
  /** When each retried turn was sent. Until its message is stored, errors and idles belong to the turn before. */
  readonly retrying = new Map<Session, number>();
  /** The config that the host gave the plugin. */
  config: Config = {};
  private readonly rulesSent = new WeakMap<Session, object>();
  private catalog?: Promise<Catalog>;
  private agentList?: Promise<Agent[]>;
  private formatter?: Promise<Config["formatter"]>;

  constructor(
    private readonly client: PluginInput["client"],
    private readonly directory: string,
    private readonly serverUrl: () => URL,
  ) {
    super();
  }

  viewer({ id }: Session): string[] | undefined {
    return viewerV1(this.serverUrl(), this.directory, id);
  }

  async format(path: string): Promise<void> {
    this.formatter ??= this.call<Config>("GET", "/config").then(({ formatter }) => formatter);
    for await (const _ of runFormatters(await this.formatter, this.directory, path));
  }

  async call<T>(method: string, url: string, body?: object): Promise<T> {
    const raw = (this.client as unknown as { _client: RawClient })._client;
    const { data, error } = await raw.request({ method, url, body, headers: { "Content-Type": "application/json" } });
    if (error) throw new Error(`OpenCode refused ${method} ${url}: ${JSON.stringify(error)}`);
    return data as T;
  }

  async send(session: Session, text: string): Promise<void> {
    const intoRequest = this.inFlight.get(session);
    if (intoRequest) return intoRequest(text);
    const stored = once(this.stored, session.id, { signal: AbortSignal.timeout(STORE_LIMIT_MS) });
    await Promise.all([stored, this.submit(session, [{ type: "text", text, synthetic: true }])]);
  }

  async prompt(child: Session, text: string, files: Attachment[]): Promise<void> {
    const rules = await this.childRules(child);
    const permission = rules.map((rule) => ({ permission: rule.action, pattern: rule.resource, action: rule.effect }));
    // The host adds these to the session's rules, which would grow with every prompt.
    if (!isDeepStrictEqual(this.rulesSent.get(child), permission)) {
      await this.call("PATCH", `/session/${child.id}`, { permission });
      this.rulesSent.set(child, permission);
    }
    const attached = files.map(({ name, mime, url }) => ({ type: "file", filename: name, mime, url }));
    await this.submit(child, [{ type: "text", text }, ...attached]);
  }

  relay(session: Session, text: string): Promise<void> {
    return this.submit(session, [{ type: "text", text }]);
  }

  async createChild(parent: Session, { title, agent }: { title: string; agent: string }): Promise<string> {
    const body = { parentID: parent.id, title: `${title} (@${agent} subagent)` };
    return (await this.call<SessionInfo>("POST", "/session", body)).id;
  }

  canRetry(session: Session): boolean {
    return !isOneShot || session.parent !== undefined;
  }

  /** A message without parts starts a turn, and no model sees it. */
  retry(session: Session): Promise<void> {
    this.retrying.set(session, Date.now());
    return this.submit(session, []);
  }

  async abort(session: Session): Promise<void> {
    await this.call("POST", `/session/${session.id}/abort`);
  }

  /** Ends the turn from the hook before a request, which is then never made. */
  async skipRequest(session: Session): Promise<void> {
    this.skipped.add(session);
    await this.abort(session);
  }

  async transcript(sessionId: string): Promise<TranscriptMessage[]> {
    return transcriptOf(await this.call("GET", `/session/${encodeURIComponent(sessionId)}/message`));
  }

  async history(): Promise<StoredSession[]> {
    const sessions = await this.call<SessionInfo[]>("GET", "/session?scope=project&limit=10000");
    return sessions.map((session) => storedSession(session, session.directory));
  }

  async compact({ id, model }: Session): Promise<void> {
    const { compaction } = this.config;
    if (!model || compaction?.auto === false) return;
    const queued = once(this.stored, `compaction ${id}`, { signal: AbortSignal.timeout(STORE_LIMIT_MS) });
    // The reply comes only when the whole turn ends.
    this.call("POST", `/session/${id}/summarize`, { providerID: model.provider, modelID: model.id, auto: true }).catch(
      (error) => log("Cannot compact", error),
    );
    await queued;
  }

  async agents(): Promise<HostAgent[]> {
    return (await this.rawAgents()).map(hostAgentV1);
  }

  /** The host starts its plugins anew when its config or a login changes. */
  models(): Promise<Catalog> {
    this.catalog ??= this.call<Providers>("GET", "/config/providers").then((found) => catalogV1(found, this.config));
    return this.catalog;
  }

  async skills(): Promise<HostSkill[]> {
    const skills = await this.call<(HostSkill & { location: string; content: string })[]>("GET", "/skill");
    return skills.map(({ location, content, ...skill }) => ({
      ...skill,
      ...(isAbsolute(location) ? { file: location } : { body: content }),
    }));
  }

  async notify(_session: Session, message: string): Promise<void> {
    await this.client.tui.showToast({ body: { title: "Belay", message, variant: "info", duration: 10_000 } });
  }

  protected async lookUp(id: string): Promise<{ parentId?: string; rules: Rule[] }> {
    const { parentID, permission = [] } = await this.call<SessionInfo>("GET", `/session/${id}`);
    return { parentId: parentID, rules: permission.map(ruleOf) };
  }

  protected async agentRules({ agent }: Session): Promise<Rule[]> {
    return ((await this.rawAgents()).find(({ name }) => name === agent)?.permission ?? []).map(ruleOf);
  }

  protected prefixIn(worktree: string): string {
    return slashed(projectRoot(this.directory), worktree);
  }

  private rawAgents(): Promise<Agent[]> {
    this.agentList ??= this.call("GET", "/agent");
    return this.agentList;
  }

  /** Without an agent and a model, the host would switch the session to its defaults. */
  private submit({ id, agent, model }: Session, parts: object[]): Promise<void> {
    return this.call("POST", `/session/${id}/prompt_async`, { agent, ...modelFields(model), parts });
  }
}
