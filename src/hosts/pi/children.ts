import { join } from "node:path";
import type { Session } from "../../core/session.ts";
import { stateFolder } from "../../core/system/paths.ts";
import { digest } from "../../core/util/text.ts";
import type { AgentSession, Pi, SessionManager, Ui } from "./api.ts";
import type { PiHost } from "./host.ts";
import { Seat } from "./seat.ts";

interface Child {
  agent: AgentSession;
  seat: Seat;
}

const shared = globalThis as { belayPiSessions?: WeakSet<SessionManager> };
shared.belayPiSessions ??= new WeakSet();

/** The sessions that a copy of Belay already serves. Any other copy that Pi loads leaves them alone. */
export const served = shared.belayPiSessions;

/** A child's extensions may ask the user, but not redraw the screen. */
const dialogsOf = (ui: Ui): Ui =>
  new Proxy(ui, { get: (target, key) => (String(key).startsWith("set") ? () => {} : Reflect.get(target, key)) });

/** Child sessions, in Pi's process. Each loads the user's extensions, so one that guards tools guards it too. */
export class Children {
  readonly opened = new Map<Session, Promise<Child>>();

  constructor(
    private readonly host: PiHost,
    private readonly attach: (seat: Seat) => void,
  ) {}

  /** Apart from Pi's own sessions, which the user picks from. */
  private get folder(): string {
    return join(stateFolder(), "pi-sessions", digest(this.host.belay.directory));
  }

  fileOf(id: string): string | undefined {
    return this.host.sdk.SessionManager.findById(this.host.belay.directory, id, this.folder);
  }

  open(session: Session): Promise<Child> {
    const child = this.opened.get(session) ?? this.start(session);
    this.opened.set(session, child);
    child.catch(() => this.opened.delete(session));
    return child;
  }

  async close(): Promise<void> {
    const close = async (child: Promise<Child>): Promise<void> => {
      const { agent } = await child;
      await agent.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
      agent.dispose();
    };
    await Promise.allSettled([...this.opened.values()].map(close));
  }

  private async start(session: Session): Promise<Child> {
    const { sdk, belay, main, tools } = this.host;
    const { cwd, modelRegistry, hasUI, ui, model } = main.context;
    const agentDir = sdk.getAgentDir();
    const file = this.fileOf(session.id);
    const sessionManager = file
      ? sdk.SessionManager.open(file)
      : sdk.SessionManager.create(cwd, this.folder, { id: session.id });
    served.add(sessionManager);

    let seat: Seat | undefined;
    const extension = (pi: Pi): void =>
      pi.on("session_start", (_event, context) => {
        seat = new Seat(session, pi, context);
        this.attach(seat);
      });
    const { extensions, noExtensions } = sdk.parseArgs(process.argv.slice(2));
    const settingsManager = sdk.SettingsManager.create(cwd, agentDir, {
      projectTrusted: main.context.isProjectTrusted(),
    });
    const common = { cwd, agentDir, settingsManager };
    const resourceLoader = new sdk.DefaultResourceLoader({
      ...common,
      noExtensions,
      additionalExtensionPaths: extensions?.filter((path) => !path.startsWith("builtin:")),
      extensionFactories: [extension],
      noThemes: true,
      noPromptTemplates: true,
    });
    await resourceLoader.reload();
    const models = { model, modelRuntime: modelRegistry.runtime };
    const options = { ...common, ...models, cwd: belay.directoryOf(session), resourceLoader, sessionManager, tools };
    const { session: agent } = await sdk.createAgentSession(options);
    await agent.bindExtensions({ uiContext: hasUI ? dialogsOf(ui) : undefined });
    if (!seat) throw new Error("Pi did not start Belay in the child session.");
    return { agent, seat };
  }
}
