import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Plugin } from "@opencode/plugin";
import { markOwn } from "../../../core/gate/marking.ts";
import type {
  Attachment,
  Capabilities,
  Catalog,
  Host,
  HostAgent,
  StoredSession,
  TranscriptMessage,
} from "../../../core/host.ts";
import type { HostSkill } from "../../../core/prompts/host-files.ts";
import type { ModelRef, Session } from "../../../core/session.ts";
import { projectRoot } from "../../../core/system/paths.ts";
import type { Rule } from "../child-rules.ts";
import { formatterSetting, runFormatters } from "../format.ts";
import { OpenCodeHost, sharedCapabilities } from "../host.ts";
import { ownFiles } from "../own-files.ts";
import { storedSession } from "../translate.ts";
import { isService, viewerV2 } from "../viewer.ts";
import { catalogV2, hostAgentV2, hostModel } from "./catalog.ts";
import { Executions } from "./executions.ts";
import { transcriptOf } from "./transcript.ts";

export type Context = Plugin.Context;

export class HostV2 extends OpenCodeHost implements Host {
  readonly can: Capabilities = {
    todoTool: false,
    goalCommand: true,
    sharedProcess: isService,
    fileArgument: "path",
    loads: ownFiles(["AGENTS.md"]),
    ...sharedCapabilities(),
  };
  readonly executions: Executions;
  private readonly switched = new WeakMap<Session, object>();
  private hasConfiguredModel = (): boolean => false;

  constructor(private readonly context: Context) {
    super();
    this.executions = new Executions(context);
  }

  /** OpenCode 2 stops at the first formatter that succeeds. */
  async format(path: string): Promise<void> {
    const { directory } = this.context.location;
    await runFormatters(formatterSetting(directory), directory, path).next();
  }

  async send(session: Session, text: string): Promise<void> {
    await this.context.session.synthetic({ sessionID: session.id, text, description: "Belay continues" });
  }

  async prompt(child: Session, text: string, files: Attachment[]): Promise<void> {
    const { session } = this.context;
    await session.update({ sessionID: child.id, permissions: await this.childRules(child) });
    await this.useModel(child);
    await session.prompt({ sessionID: child.id, text, files: files.map(({ name, url }) => ({ name, uri: url })) });
  }

  viewer({ id }: Session): string[] | undefined {
    return viewerV2(id);
  }

  async relay(session: Session, text: string): Promise<void> {
    await this.context.session.prompt({ sessionID: session.id, text });
  }

  canRetry(): boolean {
    return true;
  }

  /** Only a message starts a turn here. */
  async retry(session: Session): Promise<void> {
    await this.useModel(session);
    await this.send(session, markOwn("The last request failed. Carry on."));
  }

  async useModel(session: Session): Promise<void> {
    if (!session.model) return;
    const model = hostModel(session.model);
    this.switched.set(session, model);
    await this.context.session.switchModel({ sessionID: session.id, model });
  }

  async createChild(parent: Session, child: { title: string; agent: string; model?: ModelRef }): Promise<string> {
    const { title, agent } = child;
    const model = child.model && hostModel(child.model);
    return (await this.context.session.create({ title, agent, model, parentID: parent.id })).id;
  }

  abort(session: Session): Promise<void> {
    return this.executions.interrupt(session);
  }

  transcript(sessionId: string): Promise<TranscriptMessage[]> {
    return transcriptOf(this.context, sessionId);
  }

  async history(): Promise<StoredSession[]> {
    const { session, location } = this.context;
    const { data } = await session.list({ project: location.project.id, order: "desc", limit: 10_000 });
    return data.map((found) => storedSession(found, found.location.directory));
  }

  async agents(): Promise<HostAgent[]> {
    return (await this.context.agent.list()).data.map(hostAgentV2);
  }

  async models(): Promise<Catalog> {
    const [models, standard] = await Promise.all([this.context.model.list(), this.context.model.default()]);
    return catalogV2(models.data, standard.data, this.hasConfiguredModel());
  }

  /** Only the editor of the model list shows whether the user's config names the default. */
  async watchDefaultModel(): Promise<void> {
    await this.context.model.transform((editor) => {
      this.hasConfiguredModel = () => editor.default.get() !== undefined;
    });
  }

  /** The model of a session, unless Belay put it there. */
  namedModel(session: Session, selected?: ModelRef): ModelRef | undefined {
    if (isDeepStrictEqual(selected && hostModel(selected), this.switched.get(session))) return undefined;
    this.switched.delete(session);
    return selected;
  }

  async skills(): Promise<HostSkill[]> {
    return (await this.context.skill.list()).data.map(({ id, description, path, content }) => ({
      name: id,
      description,
      ...(existsSync(path) ? { file: path } : { body: content }),
    }));
  }

  /** The host finds out what it has sent from the metadata of messages. */
  async markAsSent({ id }: Session, file: string): Promise<void> {
    const text = markOwn(`Keep to ${file}.`);
    const metadata = { instruction: { paths: [file] } };
    await this.context.session.synthetic({ sessionID: id, text, metadata, resume: false });
  }

  notify(session: Session, text: string): Promise<void> {
    return this.executions.notify(session, text);
  }

  protected async lookUp(sessionID: string): Promise<{ parentId?: string; rules: Rule[] }> {
    const { parentID, permissions } = await this.context.session.get({ sessionID });
    return { parentId: parentID, rules: permissions ?? [] };
  }

  protected async agentRules({ agent }: Session): Promise<Rule[]> {
    return (await this.context.agent.list()).data.find(({ id }) => id === agent)?.permissions ?? [];
  }

  protected prefixIn(worktree: string): string {
    const { directory } = this.context.location;
    return join(worktree, relative(projectRoot(directory), directory));
  }
}
