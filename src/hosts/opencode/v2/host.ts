import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Plugin } from "@opencode/plugin";
import type { PermissionRule } from "../../../core/feature.ts";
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
import { inOwnTerms, type Rule, stricterOf, withWorktree } from "../child-rules.ts";
import { fileTools } from "../file-tools.ts";
import { runFormatters } from "../format.ts";
import { outputFolder } from "../output-folder.ts";
import { ownFiles } from "../own-files.ts";
import { isService, viewerV2 } from "../viewer.ts";
import { catalogV2, hostAgentV2 } from "./catalog.ts";
import { formatterSetting } from "./formatter-setting.ts";

export type Context = Plugin.Context;

export const hostModel = (model: ModelRef): { providerID: string; id: string; variant?: string } => ({
  providerID: model.provider,
  id: model.id,
  variant: model.variant,
});

export class HostV2 implements Host {
  readonly can: Capabilities = {
    todoTool: false,
    goalCommand: true,
    wake: true,
    act: true,
    children: true,
    sharedProcess: isService,
    outputFolder: outputFolder(),
    fileArgument: "path",
    loads: ownFiles(["AGENTS.md"]),
    ...fileTools,
  };
  /** The sessions that are in a turn, each with the notices that wait for its end. */
  private readonly executing = new Map<Session, string[]>();
  /** Emits a session's id once the end of its turn has been reported. */
  private readonly ended = new EventEmitter();
  private readonly switched = new WeakMap<Session, object>();
  private hasConfiguredModel = (): boolean => false;

  constructor(private readonly context: Context) {}

  /** OpenCode 2 stops at the first formatter that succeeds. */
  async format(path: string): Promise<void> {
    const { directory } = this.context.location;
    await runFormatters(formatterSetting(directory), directory, path).next();
  }

  async send(session: Session, text: string): Promise<void> {
    await this.context.session.synthetic({ sessionID: session.id, text, description: "Belay continues" });
  }

  async rulesOf(session: Session): Promise<PermissionRule[][]> {
    return [inOwnTerms(await this.sessionRules(session))];
  }

  async prompt(child: Session, text: string, files: Attachment[]): Promise<void> {
    const { session } = this.context;
    const [inherited, own] = await Promise.all([this.sessionRules(child.parent ?? child), this.agentRules(child)]);
    const rules = stricterOf(inherited, own);
    const { directory } = this.context.location;
    const folder = child.tree?.root;
    const permissions = folder
      ? withWorktree(rules, folder, join(folder, relative(projectRoot(directory), directory)))
      : rules;
    await session.update({ sessionID: child.id, permissions });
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

  async abort(session: Session): Promise<void> {
    const { interrupted } = await this.context.session.interrupt({ sessionID: session.id });
    // Events lag, and a late one must not pass for the end of the next turn.
    if (interrupted && this.executing.has(session)) await once(this.ended, session.id);
  }

  async transcript(sessionID: string): Promise<TranscriptMessage[]> {
    const { session } = this.context;
    const [{ revert }, entries] = await Promise.all([session.get({ sessionID }), session.context({ sessionID })]);
    // What the user took back stays in the history until the next prompt has been admitted.
    const end = entries.findIndex(({ id }) => id === revert?.messageID);
    return entries.slice(0, end < 0 ? undefined : end).flatMap((entry): TranscriptMessage[] => {
      if (entry.type === "user" || entry.type === "synthetic") return [{ role: "user", text: entry.text }];
      if (entry.type !== "assistant") return [];
      return [
        {
          role: "assistant",
          text: entry.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
          calls: entry.content
            .filter((part) => part.type === "tool")
            .map(({ name, state }) => ({
              name,
              args: state.input,
              output:
                state.status === "completed"
                  ? state.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n")
                  : state.status === "error"
                    ? state.error.message
                    : "",
            })),
        },
      ];
    });
  }

  async history(): Promise<StoredSession[]> {
    const { data } = await this.context.session.list({
      project: this.context.location.project.id,
      order: "desc",
      limit: 10_000,
    });
    return data.map(({ id, parentID, title = "", location, time }) => ({
      id,
      parentId: parentID,
      title,
      directory: location.directory,
      createdAt: time.created,
      updatedAt: time.updated,
    }));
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
    await this.context.session.synthetic({
      sessionID: id,
      text,
      metadata: { instruction: { paths: [file] } },
      resume: false,
    });
  }

  /** A server plugin has no toast. The TUI shows a message's description, but within a turn one would cost a request. */
  async notify(session: Session, description: string): Promise<void> {
    const waiting = this.executing.get(session);
    if (waiting) return void waiting.push(description);
    const text = markOwn("The user was shown a notice.");
    await this.context.session.synthetic({ sessionID: session.id, text, description, resume: false });
  }

  executionStarted(session: Session): void {
    if (!this.executing.has(session)) this.executing.set(session, []);
  }

  async executionEnded(session: Session): Promise<void> {
    const notices = this.executing.get(session);
    this.executing.delete(session);
    this.ended.emit(session.id);
    if (notices?.length) await this.notify(session, notices.join("\n"));
  }

  private async agentRules({ agent }: Session): Promise<Rule[]> {
    return (await this.context.agent.list()).data.find(({ id }) => id === agent)?.permissions ?? [];
  }

  private async sessionRules(session: Session): Promise<Rule[]> {
    const [own, info] = await Promise.all([
      this.agentRules(session),
      this.context.session.get({ sessionID: session.id }),
    ]);
    return [...own, ...(info.permissions ?? [])];
  }
}
