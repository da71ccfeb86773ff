import { createElement, insert, setProp } from "@opentui/solid";
import { createEffect, createMemo, createSignal, onCleanup } from "solid-js";
import type { Line, Screen, Tone } from "../../../core/feature.ts";
import { log } from "../../../core/system/log.ts";

/** What is left of the hosts' 42 columns within their padding. */
const WIDTH = 36;

/** Lets the features show whichever session is open, for as long as the calling component lives. */
export function follow(directory: () => string, sessionId: () => string | undefined, screen: Partial<Screen>): void {
  const open = createMemo(sessionId);
  const folder = createMemo(directory);
  createEffect(() => {
    const [id, where] = [open(), folder()];
    if (!id || !where) return;
    const closed = new AbortController();
    onCleanup(() => closed.abort());
    screen.draw?.([]);
    // The features and the store load only once there is a session to show.
    import("./views.ts")
      .then(({ show }) => show(where, id, { width: WIDTH, closed: closed.signal, draw() {}, notice() {}, ...screen }))
      .catch((error) => log("Cannot show the sidebar", error));
  });
}

export function sidebar(
  directory: () => string,
  sessionId: () => string,
  colours: () => Record<Tone, unknown>,
): object {
  const [lines, draw] = createSignal<Line[]>([]);
  follow(directory, sessionId, { draw });
  const run = ([text, tone]: Line[number]): object =>
    element("span", { style: { fg: colours()[tone], bold: tone === "strong" } }, text);
  return element("box", {}, () =>
    lines().map((line) => element("text", { wrapMode: "none" }, line.length ? line.map(run) : " ")),
  );
}

function element(tag: string, props: object, children: unknown): object {
  const made = createElement(tag);
  for (const [name, value] of Object.entries(props)) setProp(made, name, value);
  insert(made, children);
  return made;
}
