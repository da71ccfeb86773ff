import { styleText } from "node:util";
import type { JournalEntry } from "../../core/store/journal.ts";
import { clip, printable } from "../../core/util/text.ts";
import { describeResult } from "../../features/goal/index.ts";

type Colour = "dim" | "green" | "red" | "yellow";

/** A run's progress, a line at a time on stderr. */
export class Progress {
  constructor(
    private readonly options: { verbose?: boolean; timestamp: boolean },
    private readonly label = "",
  ) {}

  say(text: string, colour: Colour = "dim"): void {
    const time = this.options.timestamp ? `${new Date().toTimeString().slice(0, 8)} ` : "";
    process.stderr.write(
      `${time}${this.label}${styleText(colour, clip(printable(text), 400), { stream: process.stderr })}\n`,
    );
  }

  show({ type, data, session }: JournalEntry, rootId: string): void {
    const who = session === rootId ? "" : `[${session.slice(-6)}] `;
    if (type === "tool") this.say(`${who}${data.name} ${data.summary}`);
    else if (type === "checking") this.say(`${who}checking: ${data.command}`);
    else if (type === "check") this.say(`${who}${data.command} ${describeResult(data)}`, data.passed ? "green" : "red");
    else if (type === "continued") this.say(`${who}continuing: ${data.reasons.join("; ")}`, "yellow");
    else if (type === "notice") this.say(data.text, "yellow");
    else if (this.options.verbose) this.say(`${who}${type} ${JSON.stringify(data)}`);
  }
}
