import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Notice } from "./notices.ts";
import type { Target } from "./outbox.ts";

const APPLE_SCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
const POWERSHELL = [
  "Add-Type -AssemblyName System.Windows.Forms, System.Drawing",
  "$icon = New-Object Windows.Forms.NotifyIcon -Property @{Icon = [Drawing.SystemIcons]::Information; Visible = $true}",
  "$icon.ShowBalloonTip(5000, $env:BELAY_TITLE, $env:BELAY_TEXT, 'Info')",
].join("; ");

/** The system's notifier and its arguments. The notice is always data to it, never part of a script. */
function notifier({ title, text }: Notice): [string, string[]] {
  if (process.platform === "win32") return ["powershell", ["-NoProfile", "-Command", POWERSHELL]];
  if (process.platform === "darwin") {
    return ["osascript", [...APPLE_SCRIPT.flatMap((line) => ["-e", line]), "--", title, text]];
  }
  // notify-send reads backslash escapes in the body, and the desktop reads markup.
  const body = text.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return ["notify-send", ["--app-name=Belay", "--", title, body]];
}

export const desktop: Target = {
  name: "the desktop",
  async send(notice, signal) {
    const env = { ...process.env, BELAY_TITLE: notice.title, BELAY_TEXT: notice.text };
    // It is on by default, so a server or a container with no desktop is no fault.
    await promisify(execFile)(...notifier(notice), { env, signal, timeout: 5000 }).catch(() => {});
  },
};
