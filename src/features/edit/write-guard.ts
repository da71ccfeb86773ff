import { statSync } from "node:fs";
import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { readBytes } from "../../core/system/files.ts";
import { digest, messageOf } from "../../core/util/text.ts";
import { viewIfText } from "./anchors.ts";
import { refusePastedAnchors } from "./by-anchors.ts";
import { anchorRead } from "./read-enhancer.ts";
import { recall, remember, viewOf } from "./views.ts";

/** The same as the digest of a change's text. A file that is too large to load goes by its size and time. */
function fingerprint(path: string): string {
  try {
    return digest(new TextDecoder().decode(readBytes(path)));
  } catch {
    const { size, mtimeMs } = statSync(path);
    return `${size} ${mtimeMs}`;
  }
}

export function writeGuard(belay: Belay): Hook {
  const known = (session: Session, path: string): string | undefined => recall(belay, session, path)?.known;

  function objection(session: Session, path: string, content: string): string | undefined {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || !stats.size) return undefined;
    const view = viewOf(belay, session, path);
    const last = known(session, path);
    if (last === fingerprint(path)) return void refusePastedAnchors(view, content.split("\n"));
    if (last) return `${path} has changed since you read it.`;
    const unseen = view.firstUnseen();
    return unseen > 0
      ? `You have not read ${path} from line ${unseen + 1}.`
      : `${path} exists, and you have not read it.`;
  }

  function noteRead(session: Session, path: string, output: string): void {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
    const view = viewIfText(belay, session, path);
    // A model that gets no anchors has seen these lines all the same.
    const unlisted = view && anchorRead(view, output) === output;
    if (!view || unlisted || view.firstUnseen() < 0) {
      remember(belay, session, path, { known: fingerprint(path) });
    }
  }

  return {
    name: "write-existing-file-guard",
    beforeTool({ session, call }) {
      if (call.kind !== "write" || !call.paths[0]) return;
      try {
        const reason = objection(session, call.paths[0], String(call.args.content));
        return { deny: reason && `${reason} Read all of it before you overwrite it, or edit it.` };
      } catch (error) {
        return { deny: messageOf(error) };
      }
    },
    afterTool({ session, call, output, changes }) {
      if (call.kind === "read" && call.paths[0]) noteRead(session, call.paths[0], output);
      for (const { path, before, after } of changes) {
        const knowsAll = call.kind === "write" || !before || known(session, path) === digest(before);
        if (knowsAll && after !== undefined) remember(belay, session, path, { known: digest(after) });
      }
    },
  };
}
