import type { Screen } from "../../core/feature.ts";
import { log } from "../../core/system/log.ts";
import { features } from "../../features/index.ts";
import { showSidebars } from "../shared/sidebars.ts";
import type { Pi, Sdk } from "./api.ts";
import { served } from "./children.ts";
import { PiHost } from "./host.ts";
import { hookPrompts, registerCommands } from "./prompts.ts";
import { hookRequests } from "./requests.ts";
import type { Seat } from "./seat.ts";
import { hookTools, registerTools } from "./tools.ts";
import { hookTurns } from "./turns.ts";

const WIDGET_WIDTH = 60;

function attach(host: PiHost, seat: Seat): void {
  registerTools(host, seat);
  hookPrompts(host, seat);
  hookRequests(host, seat);
  hookTools(host, seat);
  hookTurns(host.belay, seat);
}

/** Follows the dialogs that Pi shows, and draws the features' sidebar above its editor. */
function hookScreen({ belay, main: { session, pi, context } }: PiHost, closed: AbortSignal): void {
  pi.on("ui_prompt_start", ({ kind, title = "" }) => {
    if (!belay.gate.isActive(session)) return;
    void belay.asks.open(session, "dialog", { kind: kind === "confirm" ? "permission" : "question", text: title });
  });
  pi.on("ui_prompt_end", () => belay.asks.close("dialog"));
  if (context.mode !== "tui") return;
  const screen: Screen = {
    width: WIDGET_WIDTH,
    closed,
    draw: (lines) =>
      context.ui.setWidget("belay", lines.map((runs) => runs.map(([text]) => text).join("")).filter(Boolean)),
    // The hooks run in this process, and show their notices themselves.
    notice() {},
  };
  showSidebars(belay, session.id, screen).catch((error) => log("Cannot show the sidebar", error));
}

/** Pi's extension. Pi hands its SDK only to a file that it compiles itself, which passes it on to here. */
export const extension = (sdk: Sdk, name: string) => (pi: Pi) =>
  pi.on("session_start", (_event, context) => {
    const { sessionManager } = context;
    if (served.has(sessionManager)) return;
    served.add(sessionManager);
    const host = new PiHost(sdk, pi, context, features, attach);
    const closed = new AbortController();
    registerCommands(host);
    attach(host, host.main);
    host.tools = pi.getActiveTools();
    hookScreen(host, closed.signal);
    pi.on("input", () => host.belay.noteHost(host.main.session.id, name));
    pi.on("session_shutdown", async () => {
      closed.abort();
      await host.belay.dispose();
      await host.children.close();
      served.delete(sessionManager);
    });
  });
