import type { Belay } from "../../core/belay.ts";
import { defineFeature, type FeatureParts } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { perSession, type Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { log } from "../../core/system/log.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import { supervisorOf } from "../tasks/index.ts";
import { teamSettings } from "../teams/index.ts";
import { Panes, type Seat } from "./panes.ts";
import { tmuxSettings } from "./settings.ts";
import { hasTmux, NO_TMUX } from "./tmux.ts";
import { IN_PANE, View } from "./views.ts";

export { asArgument, hasTmux, NO_TMUX, tmux } from "./tmux.ts";

const SHOWN_LINES = 6;

type Close = () => Promise<void>;

function ownSeat(): Seat | undefined {
  const { TMUX, TMUX_PANE: pane } = process.env;
  return TMUX && pane ? { socket: TMUX.replace(/,\d+,-?\d+$/, ""), pane } : undefined;
}

/** Where the interface of each main session runs, which may be another process than the hooks. */
const seats = (project: Project): Records<Seat & { owner: Owner }> => project.store.records("tmux-seat");

const showsAny = ({ config }: Project): boolean =>
  config.read(tmuxSettings).tmux.enabled || config.read(teamSettings).team_mode.tmux_visualization;

export const panes = defineFeature({
  name: "tmux",
  config: tmuxSettings,
  async doctor(project) {
    const fix = "Install tmux, or switch off tmux.enabled and team_mode.tmux_visualization.";
    return showsAny(project) && !(await hasTmux()) ? [{ problem: NO_TMUX, fix }] : [];
  },
  async sidebar(project, sessionId) {
    const seat = showsAny(project) && !process.env[IN_PANE] && ownSeat();
    if (seat) seats(project).put(sessionId, project.root, { ...seat, owner: thisProcess() });
  },
  setup: (belay) => (showsAny(belay) && belay.host.can.children ? paneParts(belay) : {}),
});

function paneParts(belay: Belay): FeatureParts {
  const settings = belay.config.read(tmuxSettings).tmux;
  const bySeat = new Map<string, Panes>();
  const shown = new Map<Session, { view: View; isMember: boolean; opened: Promise<Close | undefined> }>();
  const latest = perSession(() => ({ prompt: "" }));

  async function openPane(child: Session, title: string, view: View): Promise<Close> {
    const noted = seats(belay).get(child.root.id);
    const seat = noted && isAlive(noted.owner) ? noted : !belay.host.can.sharedProcess && ownSeat();
    if (!(await hasTmux())) throw new Error(NO_TMUX);
    if (!seat) throw new Error("This session does not run inside tmux, so its agents get no panes.");
    const key = `${seat.socket} ${seat.pane}`;
    const here = bySeat.get(key) ?? new Panes(seat, settings);
    bySeat.set(key, here);
    return here.open(title, view.command).catch((error) => {
      log("Cannot open a pane", error);
      throw new Error("tmux would not open a pane for an agent. Belay's log says why.");
    });
  }

  async function close(child: Session): Promise<void> {
    const pane = shown.get(child);
    shown.delete(child);
    await (await pane?.opened)?.().catch((error) => log("Cannot close a pane", error));
    pane?.view.remove();
  }

  const closeAll = async (isDue: (child: Session) => boolean): Promise<void> =>
    void (await Promise.all([...shown.keys()].filter(isDue).map(close)));

  return {
    hooks: [
      {
        name: "tmux-panes",
        prompt({ session, text }) {
          latest(session).prompt = clip(text, 400);
          shown.get(session)?.view.show(latest(session).prompt);
        },
        // No agent waits for tmux.
        beforeRequest({ session }) {
          if (!session.parent || shown.has(session)) return;
          const task = supervisorOf(belay).running(session);
          const isMember = !!task?.group;
          if (!(isMember ? belay.config.read(teamSettings).team_mode.tmux_visualization : settings.enabled)) return;
          const view = new View(belay, session);
          view.show(latest(session).prompt);
          const opened = openPane(session, task?.description ?? session.agent ?? "", view).catch(
            (error) => void belay.warn(messageOf(error), session),
          );
          shown.set(session, { view, isMember, opened });
        },
        beforeTool: ({ session, call }) =>
          shown.get(session)?.view.show(`\n→ ${call.name} ${clip(call.command ?? call.paths.join(" "), 200)}`),
        afterTool: ({ session, output }) =>
          shown.get(session)?.view.show(
            output
              .split("\n", SHOWN_LINES)
              .map((line) => clip(line, 200))
              .join("\n"),
          ),
        settled({ session, outcome }) {
          const pane = shown.get(session);
          pane?.view.show(`\n${outcome.reply}`);
          // A member that waits for mail keeps its pane until its lead comes to rest too.
          if (!pane?.isMember || outcome.status === "aborted" || outcome.status === "failed") void close(session);
          void closeAll((child) => child.parent === session && !belay.gate.isActive(child));
        },
        deleted: ({ session }) => close(session),
      },
    ],
    dispose: () => closeAll(() => true),
  };
}
