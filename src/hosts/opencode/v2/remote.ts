import type { ModelRef } from "../../../core/session.ts";
import type { Api } from "../api.ts";
import type { Remote } from "../remote.ts";
import { type AgentInfo, catalogV2, hostAgentV2, hostModel, type ModelInfo } from "./catalog.ts";

type Event =
  | {
      type: "session.step.started" | "session.execution.succeeded" | "session.execution.failed";
      data: { sessionID: string; error?: { message: string } };
    }
  | { type: "permission.asked"; data: { id: string; sessionID: string; action: string; resources: string[] } }
  | { type: "form.created"; data: { form: { id: string; sessionID: string } } };

export function remoteV2(api: Api, directory: string): Remote<Event> {
  const data = async <T>(method: string, path: string, body?: object): Promise<T> =>
    (await api.call<{ data: T }>(method, `/api${path}`, body))?.data;
  /** Lists lack the parts of plugins that are still loading. Of the routes that only read, this one waits for them. */
  const pluginsLoaded = (): Promise<unknown> => data("GET", "/integration");
  async function loaded<T>(path: string): Promise<T[]> {
    await pluginsLoaded();
    return data("GET", path);
  }
  async function select(id: string, agent?: string, model?: ModelRef): Promise<void> {
    if (agent) await data("POST", `/session/${id}/agent`, { agent });
    if (model) await data("POST", `/session/${id}/model`, { model: hostModel(model) });
  }
  return {
    eventPath: "/api/event",
    interpret(event) {
      switch (event.type) {
        case "session.step.started":
          return { type: "request", sessionId: event.data.sessionID };
        case "session.execution.succeeded":
        case "session.execution.failed":
          return { type: "turnEnd", sessionId: event.data.sessionID, error: event.data.error?.message };
        case "permission.asked": {
          const { id, sessionID, action, resources } = event.data;
          return {
            type: "permission",
            sessionId: sessionID,
            prompt: { action, resources, isEdit: action === "edit" },
            answer: (allow) =>
              data("POST", `/session/${sessionID}/permission/${id}/reply`, { decision: allow ? "once" : "reject" }),
          };
        }
        case "form.created": {
          const { id, sessionID } = event.data.form;
          const dismiss = (): Promise<unknown> => data("DELETE", `/session/${sessionID}/form/${id}`);
          return { type: "question", sessionId: sessionID, dismiss };
        }
        default:
          return undefined;
      }
    },
    async create(title) {
      const permissions = [{ action: "question", resource: "*", effect: "deny" }];
      return (await data<{ id: string }>("POST", "/session", { title, location: { directory }, permissions })).id;
    },
    parentOf: async (id) => (await data<{ parentID?: string }>("GET", `/session/${encodeURIComponent(id)}`)).parentID,
    async survey() {
      await pluginsLoaded();
      const [models, standard, agents, sources] = await Promise.all([
        data<ModelInfo[]>("GET", "/model"),
        data<ModelInfo | null>("GET", "/model/default"),
        data<AgentInfo[]>("GET", "/agent"),
        api.call<{ info?: { model?: unknown } }[]>("GET", "/api/config"),
      ]);
      const configured = sources.some(({ info }) => info?.model);
      return { catalog: catalogV2(models, standard, configured), agents: agents.map(hostAgentV2) };
    },
    agentNames: async () => (await loaded<{ id: string }>("/agent")).map(({ id }) => id),
    commandNames: async () => (await loaded<{ name: string }>("/command")).map(({ name }) => name),
    async command(id, { name, args, agent, model }) {
      await select(id, agent, model);
      await data("POST", `/session/${id}/command`, { name, text: args });
    },
    async prompt(id, { text, agent, model }) {
      await select(id, agent, model);
      await data("POST", `/session/${id}/prompt`, { text });
    },
    abort: (id) => data("POST", `/session/${id}/interrupt`),
  };
}
