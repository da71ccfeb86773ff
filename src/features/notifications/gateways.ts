import { basename } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { runShell } from "../../core/system/processes.ts";
import { fill, suggest } from "../../core/util/text.ts";
import { callPatiently } from "./http.ts";
import type { Notice } from "./notices.ts";
import type { Target } from "./outbox.ts";
import type { OpenClaw } from "./settings.ts";

const IDLE = ["session.idle", "stop"];

/** The hook names for each kind of notice. The first that the config has decides. */
const EVENTS: Record<Notice["kind"], string[]> = {
  started: ["session.created", "session-start"],
  finished: IDLE,
  stopped: ["failed", ...IDLE],
  failed: ["failed", ...IDLE],
  question: ["question", ...IDLE],
  permission: ["permission", ...IDLE],
  ended: ["session.deleted", "session-end"],
};

/** An escaped character, a string in either kind of quotes, or a slot outside quotes. */
const SHELL_PART = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\{\{\w+\}\}/gs;

type Values = Record<string, string>;

/** The webhooks and commands that the config's hooks name. */
export function gatewayTargets(belay: Belay, { gateways, hooks }: OpenClaw): Target[] {
  const known = Object.values(EVENTS).flat();
  for (const [event, { gateway }] of Object.entries(hooks)) {
    if (!known.includes(event)) belay.warn(`openclaw.hooks has no event "${event}". ${suggest(event, known)}`);
    if (!gateways[gateway]) belay.warn(`openclaw.hooks.${event} names a gateway "${gateway}" that is not set up.`);
  }
  return Object.entries(gateways).map(([name, gateway]) => ({
    name: `the gateway "${name}"`,
    async send(notice, signal) {
      const event = EVENTS[notice.kind].find((candidate) => hooks[candidate]) ?? "";
      const hook = hooks[event];
      if (!hook?.enabled || hook.gateway !== name) return;
      const values = valuesOf(notice, event, belay.root);
      const text = hook.instruction ? fill(hook.instruction, values) : `${notice.title}\n${notice.text}`;
      const { question: _question, prompt: _prompt, ...shared } = values;
      const body = { ...shared, instruction: text, text, context: shared };
      const { type = gateway.url ? "http" : "command", url, command, timeout } = gateway;
      if (type === "http") {
        if (!url) throw new Error("it has no url");
        return void (await callPatiently({ ...gateway, url, body, timeoutMs: timeout, signal }));
      }
      if (!command) throw new Error("it has no command");
      const { line, env } = withValues(command, { ...values, instruction: text, text });
      const options = { cwd: belay.directory, env, input: JSON.stringify(body), timeoutMs: timeout ?? 5000, signal };
      const { exitCode, timedOut } = await runShell(line, options);
      if (exitCode !== 0) throw new Error(timedOut ? "its command timed out" : `its command gave exit ${exitCode}`);
    },
  }));
}

const valuesOf = ({ kind, session, text, prompt }: Notice, event: string, root: string): Values => ({
  event,
  status: kind,
  message: text,
  sessionId: session.id,
  projectPath: root,
  projectName: basename(root),
  question: kind === "question" || kind === "permission" ? text : "",
  prompt,
  timestamp: new Date().toISOString(),
  // Belay reads no terminal. What the incumbent took from the screen is the agent's last words.
  tmuxSession: "",
  tmuxTail: text,
});

/** Turns each slot into a reference to an environment variable, so that the shell never parses its value. */
function withValues(command: string, values: Values): { line: string; env: NodeJS.ProcessEnv } {
  const variable = (name: string): string => `BELAY_${name.toUpperCase()}`;
  const referenceIn = (part: string, name: string): string => {
    const reference = `\${${variable(name)}}`;
    if (part.startsWith("'")) return `'"${reference}"'`;
    return part.startsWith('"') ? reference : `"${reference}"`;
  };
  const line = command.replace(SHELL_PART, (part) =>
    part.replace(/\{\{(\w+)\}\}/g, (slot, name) => (Object.hasOwn(values, name) ? referenceIn(part, name) : slot)),
  );
  const variables = Object.entries(values).map(([name, value]) => [variable(name), value.replaceAll("\0", "")]);
  return { line, env: { ...process.env, ...Object.fromEntries(variables) } };
}
