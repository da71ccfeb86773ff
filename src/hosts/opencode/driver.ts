import type { Survey } from "../../core/host.ts";
import { log } from "../../core/system/log.ts";
import { messageOf } from "../../core/util/text.ts";
import { type Connection, type HostDriver, type LaunchOptions, UsageError } from "../driver.ts";
import { requireAgent } from "../shared/agents.ts";
import { Api, ApiError } from "./api.ts";
import { doctor } from "./doctor.ts";
import { hasBelay, install, preview, uninstall } from "./install.ts";
import type { Notice, Remote } from "./remote.ts";
import { attachedServer, type Server, startServer } from "./server.ts";
import { remoteV1 } from "./v1/remote.ts";
import { remoteV2 } from "./v2/remote.ts";

export const openCode: HostDriver = {
  name: "opencode",
  install,
  uninstall,
  hasBelay,
  preview,
  doctor: (options) => doctor(options, () => survey({ directory: options.directory, asInstalled: true })),
  async launch(options) {
    const server = options.attach ? attachedServer(options.attach) : await startServer(options);
    try {
      return await connect(server, options);
    } catch (error) {
      await server.stop();
      throw new Error(`Cannot use OpenCode at ${server.url}: ${messageOf(error)}`);
    }
  },
  survey,
};

async function survey(options: { directory: string; attach?: string; asInstalled?: boolean }): Promise<Survey> {
  const { directory, attach } = options;
  const server = attach ? attachedServer(attach) : await startServer({ ...options, onLost() {} });
  try {
    return await (await remoteFor(new Api(server.url, server.auth, directory), directory)).survey();
  } finally {
    await server.stop();
  }
}

/** Only OpenCode 1 has this route. OpenCode 2 answers with its web page, or not at all. */
export async function remoteFor(api: Api, directory: string): Promise<Remote> {
  const health = await api.call<{ version?: string }>("GET", "/global/health").catch((error) => {
    if (error instanceof SyntaxError || (error instanceof ApiError && error.status !== 401)) return undefined;
    throw error;
  });
  return health?.version?.startsWith("1.") ? remoteV1(api) : remoteV2(api, directory);
}

async function connect(server: Server, options: LaunchOptions): Promise<Connection> {
  const api = new Api(server.url, server.auth, options.directory);
  const remote = await remoteFor(api, options.directory);
  let sessionId = "";
  let started = false;

  // An attached server has other users' sessions too, whose prompts are not ours to answer.
  const isOurs = async (id?: string): Promise<boolean> =>
    !!id && (id === sessionId || isOurs(await remote.parentOf(id)));

  async function handle(notice?: Notice): Promise<void> {
    if (notice?.type === "request") {
      if (notice.sessionId === sessionId && !started) options.onTurnStart?.();
      started ||= notice.sessionId === sessionId;
    } else if (notice?.type === "turnEnd") {
      if (notice.sessionId === sessionId) options.onTurnEnd(notice.error);
    } else if (notice && (await isOurs(notice.sessionId))) {
      await (notice.type === "question" ? notice.dismiss() : notice.answer(options.approve(notice.prompt)));
    }
  }

  const unsubscribe = await api.subscribe<never>(
    remote.eventPath,
    (event) => handle(remote.interpret(event)).catch((error) => log("Cannot answer the host", error)),
    () => options.onLost("OpenCode closed its connection."),
  );

  return {
    async open({ id, title }) {
      if (id) {
        await remote.parentOf(id).catch((error) => {
          throw error instanceof ApiError ? new UsageError(`OpenCode has no session "${id}".`) : error;
        });
      }
      sessionId = id ?? (await remote.create(title));
      return sessionId;
    },
    async prompt({ text, model, agent: wanted = process.env.OPENCODE_DEFAULT_AGENT ?? options.defaultAgent }) {
      const agent = wanted ? requireAgent(wanted, await remote.agentNames()) : undefined;
      const [, name, args = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
      // A message may as well begin with a path.
      const isCommand = name && (await remote.commandNames()).includes(name);
      if (isCommand) await remote.command(sessionId, { name, args, agent, model });
      else await remote.prompt(sessionId, { text, agent, model });
    },
    async abort() {
      await remote.abort(sessionId);
    },
    close() {
      unsubscribe();
      return server.stop();
    },
  };
}
