import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineFeature, type FeatureParts } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { log } from "../../core/system/log.ts";
import { parseShell } from "../../core/system/shell-syntax.ts";
import { shellWords } from "../../core/system/windows.ts";
import { defineTool } from "../../core/tools/tool.ts";
import { clip } from "../../core/util/text.ts";
import { asOutput, Monitor } from "./monitor.ts";
import { type MonitorSettings, monitorSettings } from "./settings.ts";

const summary = "watch a background {command}, then by {monitor_id}";

const headlines = (monitors: Monitor[]): string => monitors.map(({ headline }) => headline).join("\n");

export const monitors = defineFeature({
  name: "monitors",
  config: monitorSettings,
  setup: (belay, { monitor }) => (monitor.enabled && belay.host.can.act ? monitorParts(belay, monitor) : {}),
});

function monitorParts(belay: Belay, settings: MonitorSettings): FeatureParts {
  const all = new Map<Monitor, Session>();
  /** The monitors that have just reported, and must wait. */
  const resting = new Set<Monitor>();
  /** The sessions whose model has ended its turn. */
  const listening = new WeakSet<Session>();
  let started = 0;

  const of = (session: Session): Monitor[] =>
    [...all].flatMap(([monitor, owner]) => (owner === session ? monitor : []));
  const running = (session: Session): Monitor[] => of(session).filter(({ ending }) => !ending);
  const stopAll = async (session: Session): Promise<void> =>
    void (await Promise.all(of(session).map((each) => each.stop())));

  function find(session: Session, id: string): Monitor {
    const found = of(session).find(({ spec }) => spec.id === id);
    if (!found) throw new Error(`You have no monitor "${id}". See monitor_list.`);
    return found;
  }

  function report(monitor: Monitor, session: Session): void {
    const text = !resting.has(monitor) && (monitor.spec.live || listening.has(session)) && monitor.takeNews();
    if (!text) return;
    resting.add(monitor);
    setTimeout(() => resting.delete(monitor) && report(monitor, session), settings.flush_interval_ms).unref();
    try {
      belay.inbox.post(session.id, { source: `monitor ${monitor.spec.id}`, text });
    } catch (error) {
      log("Cannot report a monitor's output", error);
    }
  }

  function listen({ session }: { session: Session }): void {
    listening.add(session);
    for (const monitor of of(session)) report(monitor, session);
  }

  async function vet(command: string): Promise<void> {
    const allowed = settings.allowed_commands;
    if (!allowed) return;
    const other = (await parseShell(command)).commands.find((each) => !allowed.includes(each.split(/\s/)[0] ?? ""));
    if (other)
      throw new Error(`A monitor may run only ${allowed.join(", ") || "nothing"}, not \`${clip(other, 80)}\`.`);
  }

  const start = defineTool({
    name: "monitor_start",
    summary,
    description:
      "Runs a command in the background. Its matching lines and its end come to you by themselves: never poll.",
    input: z.object({
      command: z.string().min(1),
      label: z.string().optional(),
      match_pattern: z
        .string()
        .max(settings.pattern_max_length)
        .default("")
        .describe("A regular expression; all lines if left out"),
      mode: z
        .enum(["idle", "live_safe"])
        .default("idle")
        .describe("Report once your turn ends, or after your next tool call"),
    }),
    async execute({ command, label, match_pattern, mode }, { session, permit }) {
      const pattern = new RegExp(match_pattern);
      await vet(command);
      await permit({ kind: "shell", command, sandboxed: true });
      if (running(session).length >= settings.max_monitors_per_session)
        throw new Error(`${settings.max_monitors_per_session} monitors are running. Stop one first.`);
      const live = mode === "live_safe" && settings.live_mode_enabled;
      const spec = { id: `m${++started}`, label: clip(label || command, 60), pattern, live };
      const program = [...(belay.host.sandbox?.() ?? []), ...shellWords(command)];
      const options = { cwd: belay.directoryOf(session), env: { ...process.env, ...belay.kit.shellEnv } };
      const monitor: Monitor = new Monitor(spec, program, options, settings, () => report(monitor, session));
      all.set(monitor, session);
      const ends = session.parent || belay.runOwner(session.id);
      const when =
        ends && !live
          ? "It stops when you finish, so read it with monitor_output."
          : `It reports ${live ? "after your tool calls" : "once your turn has ended"}.`;
      return `${monitor.headline} ${when}`;
    },
  });

  const stop = defineTool({
    name: "monitor_stop",
    summary,
    description: "Ends a monitor's command and all that it started.",
    input: z.object({ monitor_id: z.string() }),
    async execute({ monitor_id }, { session }) {
      const monitor = find(session, monitor_id);
      await monitor.stop();
      return monitor.headline;
    },
  });

  const list = defineTool({
    name: "monitor_list",
    summary,
    description: "Lists your monitors.",
    input: z.object({ include_exited: z.boolean().default(false) }),
    execute: async ({ include_exited }, { session }) =>
      headlines(include_exited ? of(session) : running(session)) || "No monitor is running.",
  });

  const output = defineTool({
    name: "monitor_output",
    summary,
    description: "Gives a monitor's latest lines, each with its number, or those after since_sequence.",
    input: z.object({
      monitor_id: z.string(),
      stream: z.enum(["all", "matched", "unmatched", "stdout", "stderr"]).default("all"),
      since_sequence: z.int().min(0).optional(),
      limit: z.int().min(1).default(100),
    }),
    async execute({ monitor_id, stream, since_sequence: since, limit }, { session }) {
      const monitor = find(session, monitor_id);
      const lines = monitor.lines
        .filter(({ sequence }) => sequence > (since ?? 0))
        .filter((line) => ["all", line.stream, line.matched ? "matched" : "unmatched"].includes(stream))
        .map(({ sequence, text }) => `${sequence} ${text}`);
      return `${monitor.headline}\n${asOutput(since === undefined ? lines.slice(-limit) : lines.slice(0, limit))}`;
    },
  });

  return {
    tools: [start, stop, list, output],
    hooks: [
      {
        name: "monitors",
        beforeRequest: ({ session }) => void listening.delete(session),
        idle: listen,
        waiting: listen,
        // Nobody would hear a child that has reported to its parent.
        settled: (event) => (event.session.parent ? stopAll(event.session) : listen(event)),
        abort: ({ session }) => stopAll(session),
        stop: ({ session }) => stopAll(session),
        async deleted({ session }) {
          await stopAll(session);
          for (const monitor of of(session)) all.delete(monitor);
        },
      },
      {
        name: "monitor-status-injector",
        compaction: ({ session }) => ({ context: headlines(running(session)) }),
      },
    ],
    dispose: async () => void (await Promise.all([...all.keys()].map((monitor) => monitor.stop()))),
  };
}
