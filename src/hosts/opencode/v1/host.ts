import { EventEmitter, once } from "node:events";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { PluginInput } from "@opencode-ai/plugin";
import type { Agent, Config, Message, Part, Session as SessionInfo } from "@opencode-ai/sdk/v2";
import type { PermissionRule } from "../../../core/feature.ts";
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
import type { ModelRef, Session } from "../../../core/session.ts";
import { log } from "../../../core/system/log.ts";
import { projectRoot } from "../../../core/system/paths.ts";
import { inOwnTerms, type Rule, stricterOf, withWorktree } from "../child-rules.ts";
import { fileTools } from "../file-tools.ts";
import { runFormatters } from "../format.ts";
import { outputFolder } from "../output-folder.ts";
import { ownFiles } from "../own-files.ts";
import { viewerV1 } from "../viewer.ts";
import { catalogV1, hostAgentV1, type Providers } from "./catalog.ts";

const STORE_LIMIT_MS = 30_000;

/** `opencode run` exits when its session first goes idle. */
export const isOneShot = process.argv.slice(2).includes("run");

export interface StoredMessage {
  info: Message;
  parts: Part[];
}

/** The part of the plugin's client that takes any route. Its typed methods lag behind the server. */
interface RawClient {
  request(options: object): Promise<{ data?: unknown; error?: unknown }>;
}

export const textOf = (parts: Part[]): string =>
  parts.flatMap((part) => (part.type === "text" && !part.ignored ? part.text : [])).join("\n");

const callsOf = (parts: Part[]): TranscriptMessage["calls"] =>
  parts
    .filter((part) => part.type === "tool")
    .map(({ tool, state }) => ({
      name: tool,
      args: state.input,
      output: state.status === "completed" ? state.output : state.status === "error" ? state.error : "",
    }));

const readsClaudeFiles = (): boolean =>
  !["", "_PROMPT"].some((part) => /^(1|true)$/i.test(process.env[`OPENCODE_DISABLE_CLAUDE_CODE${part}`] ?? ""));

export class HostV1 implements Host {
  readonly can: Capabilities = {
    todoTool: true,
    goalCommand: false,
    wake: true,
    act: true,
    children: true,
    outputFolder: outputFolder(),
    fileArgument: "filePath",
    loads: readsClaudeFiles()
      ? ownFiles(["AGENTS.md", "CLAUDE.md", "CONTEXT.md"], [join(homedir(), ".claude", "CLAUDE.md")])
      : ownFiles(["AGENTS.md", "CONTEXT.md"]),
    ...fileTools,
  };
  /** Emits a session's id once a message of Belay's is in its history. */
  readonly stored = new EventEmitter();
  /** Sessions whose next message goes into the request that the host is about to make. */
  readonly inFlight = new Map<Session, (text: string) => Promise<void>>();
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
  ) {}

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

  async rulesOf(session: Session): Promise<PermissionRule[][]> {
    return [inOwnTerms(await this.sessionRules(session))];
  }

  async prompt(child: Session, text: string, files: Attachment[]): Promise<void> {
    const [inherited, own] = await Promise.all([this.sessionRules(child.parent ?? child), this.agentRules(child)]);
    const strictest = stricterOf(inherited, own);
    const folder = child.tree?.root;
    const rules = folder ? withWorktree(strictest, folder, slashed(projectRoot(this.directory), folder)) : strictest;
    const permission = rules.map(({ action, resource, effect }) => ({
      permission: action,
      pattern: resource,
      action: effect,
    }));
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
    const messages = await this.call<StoredMessage[]>("GET", `/session/${encodeURIComponent(sessionId)}/message`);
    return messages.map(({ info, parts }) => ({ role: info.role, text: textOf(parts), calls: callsOf(parts) }));
  }

  async history(): Promise<StoredSession[]> {
    const sessions = await this.call<SessionInfo[]>("GET", "/session?scope=project&limit=10000");
    return sessions.map(({ id, parentID, title, directory, time }) => ({
      id,
      parentId: parentID,
      title,
      directory,
      createdAt: time.created,
      updatedAt: time.updated,
    }));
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
    const skills = await this.call<{ name: string; description?: string; location: string; content: string }[]>(
      "GET",
      "/skill",
    );
    return skills.map(({ location, content, ...skill }) => ({
      ...skill,
      ...(isAbsolute(location) ? { file: location } : { body: content }),
    }));
  }

  async notify(_session: Session, message: string): Promise<void> {
    await this.client.tui.showToast({ body: { title: "Belay", message, variant: "info", duration: 10_000 } });
  }

  info(sessionId: string): Promise<SessionInfo> {
    return this.call("GET", `/session/${sessionId}`);
  }

  private async agentRules({ agent }: Session): Promise<Rule[]> {
    return ((await this.rawAgents()).find(({ name }) => name === agent)?.permission ?? []).map(ruleOf);
  }

  private async sessionRules(session: Session): Promise<Rule[]> {
    return [...(await this.agentRules(session)), ...((await this.info(session.id)).permission ?? []).map(ruleOf)];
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

const ruleOf = ({ permission, pattern, action }: Agent["permission"][number]): Rule => ({
  action: permission,
  resource: pattern,
  effect: action,
});

export const modelFields = (model?: ModelRef): object =>
  model ? { model: { providerID: model.provider, modelID: model.id }, variant: model.variant } : {};
