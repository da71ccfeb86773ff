import { withinLimit } from "../../core/dispatcher.ts";
import { messageOf } from "../../core/util/text.ts";
import { type Connection, type HostDriver, type LaunchOptions, UsageError } from "../driver.ts";
import { PLAN_MODE } from "../hooks/host.ts";
import { partsFor } from "../hooks/parts.ts";
import { hasPlugin } from "../hooks/plugin.ts";
import { requireAgent } from "../shared/agents.ts";
import { GRACE_MS } from "../shared/json-lines.ts";
import { refuseServerFlags } from "../shared/program.ts";
import { AppServer, type Listeners } from "./app-server.ts";
import { codexDialect } from "./dialect.ts";
import { doctor, install, preview, requireHooks, uninstall } from "./install.ts";
import { serverEntry } from "./plugin.ts";

interface Turn {
  id: string;
  error?: { message: string };
}

export const codex: HostDriver = {
  name: "codex",
  bareModels: true,
  install,
  uninstall,
  hasBelay: () => hasPlugin("codex"),
  preview,
  doctor,
  launch,
};

async function launch(options: LaunchOptions): Promise<Connection> {
  refuseServerFlags("Codex", options);
  if (options.maxCost) throw new UsageError("Codex reports no costs. Use --max-tokens instead of --max-cost.");
  const { directory, env = process.env } = options;
  let threadId = "";
  let turn: { started: Promise<{ turn: Turn }>; ended: Promise<void> } | undefined;
  let endTurn = (): void => {};

  const server = await AppServer.start(
    { cwd: directory, env },
    {
      ...approvals(options),
      "turn/completed"(event: { threadId: string; turn: Turn }) {
        if (event.threadId !== threadId) return;
        endTurn();
        options.onLost(event.turn.error?.message ?? "Codex ended its turn without Belay's verdict.");
      },
    },
  );
  void server.ended.then(options.onLost);

  return {
    async open({ id, agent = options.defaultAgent, model }) {
      await requireHooks(server, directory);
      const role =
        agent && agent !== PLAN_MODE && requireAgent(agent, (await partsFor(codexDialect, directory)).agentNames);
      // This copy of Belay answers the hooks, with the whole environment for the user's checks.
      const belay = { ...serverEntry(Object.keys(env)), env: { BELAY_AGENT: role || "" } };
      // No `cwd`: given one and a sandbox that writes, Codex marks the project as trusted for good.
      const settings = {
        sandbox: agent === PLAN_MODE ? "read-only" : options.allow && "workspace-write",
        model: model?.id,
        modelProvider: model?.provider || undefined,
        config: { "mcp_servers.belay": belay },
      };
      const opened = id
        ? server.call("thread/resume", { ...settings, threadId: id }).catch((error) => {
            throw new UsageError(`Codex cannot open the session "${id}": ${messageOf(error)}`);
          })
        : server.call("thread/start", settings);
      threadId = ((await opened) as { thread: { id: string } }).thread.id;
      return threadId;
    },
    async prompt({ text }) {
      const ended = new Promise<void>((resolve) => {
        endTurn = resolve;
      });
      turn = { ended, started: server.call("turn/start", { threadId, input: [{ type: "text", text }] }) };
      await turn.started;
    },
    async abort() {
      if (turn) await server.call("turn/interrupt", { threadId, turnId: (await turn.started).turn.id });
    },
    async close() {
      if (turn) await withinLimit(Promise.race([turn.ended, server.ended]), GRACE_MS).catch(() => {});
      await server.stop();
    },
  };
}

/** What Codex asks about lies beyond its sandbox, so `--allow edits` does not cover it. */
function approvals({ approve }: LaunchOptions): Listeners {
  const allows = (action: string, resource?: string): boolean =>
    approve({ action, resources: resource ? [resource] : [], isEdit: false });
  const decision = (allowed: boolean): object => ({ decision: allowed ? "accept" : "decline" });
  return {
    "item/commandExecution/requestApproval": ({ command }: { command?: string }) => decision(allows("shell", command)),
    "item/fileChange/requestApproval": ({ reason }: { reason?: string }) => decision(allows("edit", reason ?? "files")),
    "item/permissions/requestApproval": ({ permissions }: { permissions: object }) => ({
      permissions: allows("permissions", JSON.stringify(permissions)) ? permissions : {},
      scope: "turn",
    }),
    "mcpServer/elicitation/request": (request: { message: string; _meta?: { codex_approval_kind?: string } }) => ({
      action: request._meta?.codex_approval_kind && allows("tool", request.message) ? "accept" : "decline",
      content: null,
    }),
    "item/tool/requestUserInput": () => ({ answers: {} }),
  };
}
