import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Belay } from "../../core/belay.ts";
import type { AgentChanges, Feature, PermissionRule } from "../../core/feature.ts";
import { markOwn } from "../../core/gate/marking.ts";
import type {
  Attachment,
  Capabilities,
  Catalog,
  Host,
  HostAgent,
  StoredSession,
  TranscriptMessage,
} from "../../core/host.ts";
import type { HostSkill } from "../../core/prompts/host-files.ts";
import type { Session } from "../../core/session.ts";
import { clip } from "../../core/util/text.ts";
import { allowsEdits } from "../shared/agents.ts";
import { reachOf } from "../shared/reach.ts";
import type { Context, Part, Pi, Sdk } from "./api.ts";
import { Children } from "./children.ts";
import { Seat } from "./seat.ts";
import { agentsInPi } from "./team.ts";
import { transcriptOf } from "./transcript.ts";

const THINKING_LEVELS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const INSTRUCTIONS = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];

export const capabilities: Capabilities = {
  todoTool: false,
  goalCommand: false,
  fileArgument: "path",
  fileTools: true,
  wake: true,
  act: true,
  children: true,
  lacksWeb: true,
};

export class PiHost implements Host {
  readonly can: Capabilities;
  readonly belay: Belay;
  readonly main: Seat;
  readonly children: Children;
  /** The tools that the user left on, which are all that any agent may have. */
  tools: string[] = [];
  private readonly firstModel: Context["model"];

  constructor(
    readonly sdk: Sdk,
    pi: Pi,
    context: Context,
    features: Feature[],
    attach: (host: PiHost, seat: Seat) => void,
  ) {
    const standing = (): string[] => INSTRUCTIONS.map((name) => join(sdk.getAgentDir(), name));
    this.can = {
      ...capabilities,
      loads: { places: [], instructions: INSTRUCTIONS, instructionsOnRead: false, standing },
    };
    this.belay = new Belay(context.cwd, features, this);
    this.main = new Seat(this.belay.session(context.sessionManager.getSessionId()), pi, context);
    this.children = new Children(this, (seat) => attach(this, seat));
    this.firstModel = context.model;
  }

  get team(): AgentChanges[] {
    return agentsInPi(this.belay.kit.team);
  }

  /** The rules of the session's agent, and of each agent above it. */
  rulesOver(session: Session): PermissionRule[][] {
    return session.lineage.map(({ agent }) => this.team.find(({ name }) => name === agent)?.permissions ?? []);
  }

  async rulesOf(session: Session): Promise<PermissionRule[][]> {
    return this.rulesOver(session);
  }

  async send(session: Session, text: string): Promise<void> {
    (await this.seatOf(session)).send(text);
  }

  async createChild(): Promise<string> {
    return randomUUID().replaceAll("-", "");
  }

  async prompt(child: Session, text: string, files: Attachment[]): Promise<void> {
    const images = files.map(({ name, mime, url }): Part => {
      if (!mime.startsWith("image/")) throw new Error(`Pi can show a model only images, and ${name} is ${mime}.`);
      return { type: "image", mimeType: mime, data: url.slice(url.indexOf(",") + 1) };
    });
    const { agent } = await this.children.open(child);
    await agent.waitForIdle();
    await agent.prompt(text, { expandPromptTemplates: false, images });
  }

  async relay(session: Session, text: string): Promise<void> {
    (await this.seatOf(session)).pi.sendUserMessage(text, { deliverAs: "steer" });
  }

  canRetry(): boolean {
    return true;
  }

  /** Only a message starts a turn here. */
  async retry(session: Session): Promise<void> {
    const seat = await this.seatOf(session);
    await seat.useModel();
    seat.send(markOwn("The last request failed. Carry on."));
  }

  async abort(session: Session): Promise<void> {
    await (session.parent ? (await this.children.opened.get(session))?.seat : this.main)?.abort();
  }

  async transcript(id: string): Promise<TranscriptMessage[]> {
    const { sessionManager, cwd } = this.main.context;
    if (id === this.main.session.id) return transcriptOf(sessionManager);
    const { SessionManager } = this.sdk;
    const file = this.children.fileOf(id) ?? SessionManager.findById(cwd, id, sessionManager.getSessionDir());
    return file ? transcriptOf(SessionManager.open(file)) : [];
  }

  async history(): Promise<StoredSession[]> {
    const { sessionManager, cwd } = this.main.context;
    const sessions = await this.sdk.SessionManager.list(cwd, sessionManager.getSessionDir());
    return sessions.map(({ id, name, firstMessage, cwd, created, modified }) => ({
      id,
      title: name ?? clip(firstMessage, 60),
      directory: cwd,
      createdAt: created.getTime(),
      updatedAt: modified.getTime(),
    }));
  }

  async agents(): Promise<HostAgent[]> {
    return this.team.map(({ mode = "all", name, description, model, permissions }) => ({
      name,
      description,
      mode,
      model,
      canEdit: allowsEdits(permissions),
    }));
  }

  async models(): Promise<Catalog> {
    const { defaultProvider, defaultModel } = this.main.pi.getSettings();
    const models = this.main.context.modelRegistry.getAvailable();
    const configured = models.find(({ provider, id }) => provider === defaultProvider && id === defaultModel);
    const standard = configured ?? this.firstModel;
    return {
      models: models.map(({ provider, id, baseUrl, reasoning, maxTokens }) => ({
        provider,
        id,
        variants: reasoning ? THINKING_LEVELS : [],
        temperature: !reasoning,
        maxOutput: maxTokens,
        ...reachOf(id, baseUrl, undefined),
      })),
      default: standard && { provider: standard.provider, id: standard.id },
      configured: configured !== undefined,
    };
  }

  async skills(): Promise<HostSkill[]> {
    const skills = this.main.pi.getCommands().filter(({ source }) => source === "skill");
    return skills.map(({ name, description, sourceInfo }) => ({
      name: name.replace("skill:", ""),
      description,
      file: sourceInfo.path,
    }));
  }

  async notify(_session: Session, text: string): Promise<void> {
    const { hasUI, ui } = this.main.context;
    if (hasUI) ui.notify(text);
    else process.stderr.write(`${text}\n`);
  }

  private async seatOf(session: Session): Promise<Seat> {
    return session.parent ? (await this.children.open(session)).seat : this.main;
  }
}
