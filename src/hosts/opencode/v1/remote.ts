import type { Agent, Config, Event, Session } from "@opencode-ai/sdk/v2";
import { modelName } from "../../../core/session.ts";
import type { Api } from "../api.ts";
import type { Remote } from "../remote.ts";
import { catalogV1, hostAgentV1, modelFields, type Providers } from "./catalog.ts";
import { errorText } from "./events.ts";

const NO_QUESTIONS = ["question", "plan_enter", "plan_exit"].map((permission) => ({
  permission,
  pattern: "*",
  action: "deny",
}));

export const remoteV1 = (api: Api): Remote<Event> => ({
  eventPath: "/event",
  interpret({ type, properties }) {
    switch (type) {
      case "session.status":
        return properties.status.type === "busy" ? { type: "request", sessionId: properties.sessionID } : undefined;
      case "session.idle":
        return { type: "turnEnd", sessionId: properties.sessionID };
      case "session.error": {
        const { sessionID = "", error } = properties;
        return { type: "turnEnd", sessionId: sessionID, error: error && errorText(error) };
      }
      case "permission.asked": {
        const { id, sessionID, permission, patterns } = properties;
        return {
          type: "permission",
          sessionId: sessionID,
          prompt: { action: permission, resources: patterns, isEdit: permission === "edit" },
          answer: (allow) => api.call("POST", `/permission/${id}/reply`, { reply: allow ? "once" : "reject" }),
        };
      }
      case "question.asked": {
        const { id, sessionID } = properties;
        return { type: "question", sessionId: sessionID, dismiss: () => api.call("POST", `/question/${id}/reject`) };
      }
      default:
        return undefined;
    }
  },
  create: async (title) => (await api.call<Session>("POST", "/session", { title, permission: NO_QUESTIONS })).id,
  parentOf: async (id) => (await api.call<Session>("GET", `/session/${encodeURIComponent(id)}`)).parentID,
  async survey() {
    const [providers, config, agents] = await Promise.all([
      api.call<Providers>("GET", "/config/providers"),
      api.call<Config>("GET", "/config"),
      api.call<Agent[]>("GET", "/agent"),
    ]);
    return { catalog: catalogV1(providers, config), agents: agents.map(hostAgentV1) };
  },
  agentNames: async () => (await api.call<Agent[]>("GET", "/agent")).map(({ name }) => name),
  prompt: (id, { text, agent, model }) =>
    api.call("POST", `/session/${id}/prompt_async`, { agent, ...modelFields(model), parts: [{ type: "text", text }] }),
  commandNames: async () => (await api.call<{ name: string }[]>("GET", "/command")).map(({ name }) => name),
  command: (id, { name, args, agent, model }) =>
    api.call("POST", `/session/${id}/command`, {
      command: name,
      arguments: args,
      agent,
      model: model && modelName(model),
    }),
  abort: (id) => api.call("POST", `/session/${id}/abort`),
});
