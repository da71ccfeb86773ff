import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { type Command, defineFeature } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { quoted } from "../../core/system/shell-syntax.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { fill } from "../../core/util/text.ts";
import { hasTmux, NO_TMUX } from "../tmux/index.ts";
import description from "./interactive-bash.md";
import { strokesOf, submitted } from "./keys.ts";
import { parseRequest, type Request } from "./request.ts";
import { Terminal } from "./terminal.ts";

const MAX_TERMINALS = 8;

/** Each session's terminals by name. */
class Terminals {
  private readonly all = new Map<Session, Map<string, Terminal>>();

  of(session: Session): Map<string, Terminal> {
    const own = this.all.get(session) ?? new Map();
    this.all.set(session, own);
    return own;
  }

  /** The name may be left out while there is only one. */
  find(session: Session, wanted?: string): [string, Terminal] {
    const own = [...this.of(session)];
    const found = own.find(([name]) => (wanted ? name === wanted : own.length === 1));
    if (!found) throw new Error(`Name one of the open terminals: ${own.map(([name]) => name).join(", ") || "none"}.`);
    return found;
  }

  async close(isDue: (session: Session) => boolean): Promise<void> {
    const due = [...this.all].filter(([session]) => isDue(session));
    for (const [session] of due) this.all.delete(session);
    await Promise.all(due.flatMap(([, own]) => [...own.values()].map((terminal) => terminal.close())));
  }
}

function interactiveBash(belay: Belay, terminals: Terminals): Tool {
  async function start(request: Request, { session, permit }: ToolContext): Promise<Terminal> {
    const { name = "main", words, directory, columns, rows } = request;
    const own = terminals.of(session);
    // As in tmux, one word is a command line and several are a program with its arguments.
    const line =
      words.map((word) => (words.length > 1 && /[^\w./=:-]/.test(word) ? quoted(word) : word)).join(" ") || "bash";
    const command = directory ? `cd ${quoted(directory)} && ${line}` : line;
    await permit({ kind: "shell", command, sandboxed: true });
    if (own.has(name)) throw new Error(`The terminal "${name}" is already open.`);
    if (own.size >= MAX_TERMINALS) throw new Error(`${MAX_TERMINALS} terminals are open. End one with kill-session.`);
    const terminal = new Terminal();
    own.set(name, terminal);
    // Tmux drops the output that is still on its way when its program ends.
    const lingering = `trap 'sleep 0.1' EXIT; ${command}`;
    // With job control, tmux can tell which program is in the foreground.
    const program = [...(belay.host.sandbox?.() ?? []), "/bin/sh", "-mc", lingering];
    await terminal.start(program, belay.directoryOf(session), columns, rows).catch(async (error) => {
      own.delete(name);
      await terminal.close();
      throw error;
    });
    return terminal;
  }

  /** Gives what was on the screen before, and the text that was typed. */
  async function type(
    terminal: Terminal,
    { words, literal }: Request,
    { permit }: ToolContext,
  ): Promise<{ before: string; typed: string }> {
    const strokes = strokesOf(words, literal);
    const [reader, pending] = [await terminal.reader(), terminal.pending];
    // An earlier program may or may not have taken what was typed for it, such as the q that ended it.
    if (pending?.text && pending.reader !== reader && reader !== "keys") strokes.unshift({ key: "C-u" });
    const { commands, typed } = await submitted(pending?.text ?? "", strokes, reader);
    for (const command of commands) await permit({ kind: "shell", command, sandboxed: true });
    const { screen } = await terminal.read();
    terminal.pending = { text: typed, reader };
    await terminal.send(strokes);
    const texts = strokes.map((stroke) => ("text" in stroke ? stroke.text : ""));
    return { before: screen, typed: texts.join("").trim() };
  }

  return defineTool({
    name: "interactive_bash",
    summary: "a lasting terminal {tmux_command}",
    description: fill(description),
    input: z.object({
      tmux_command: z.string().min(1),
      wait_for: z.string().optional().describe("Reply once this text appears"),
      timeout: z.int().min(0).max(600_000).default(60_000).describe("How long to wait for it, in ms"),
    }),
    async execute({ tmux_command, wait_for, timeout }, context) {
      const { session, signal } = context;
      if (!(await hasTmux())) {
        belay.warn(NO_TMUX, session);
        throw new Error(`${NO_TMUX} Use the shell tool.`);
      }
      const request = await parseRequest(tmux_command);
      const { action } = request;
      if (action === "list-sessions") return [...terminals.of(session).keys()].join("\n") || "No terminal is open.";
      if (action === "kill-session") {
        const [name, terminal] = terminals.find(session, request.name);
        terminals.of(session).delete(name);
        await terminal.close();
        return terminal.isKept ? `The user keeps "${name}", so it runs on without you.` : `Ended "${name}".`;
      }
      const terminal =
        action === "new-session" ? await start(request, context) : terminals.find(session, request.name)[1];
      const since =
        action === "send-keys"
          ? await terminal.typing.add(() => type(terminal, request, context))
          : { before: "", typed: "" };
      const waits = wait_for || action !== "capture-pane";
      const came = !waits || (await terminal.wait({ ...since, text: wait_for, limitMs: timeout, signal }));
      const { screen, ended } = await terminal.read(request.history);
      // Tmux scrolls the screen to say that the program has ended.
      const shown = ended ? (await terminal.read(request.history + 1)).screen.replace(/\n{3,}/g, "\n\n") : screen;
      return [shown || "(The screen is empty.)", !came && `("${wait_for}" did not appear.)`].filter(Boolean).join("\n");
    },
  });
}

const terminalsCommand = (terminals: Terminals): Command => ({
  name: "terminals",
  description: "List the agent's terminals, or keep one past the session",
  async run(session, args) {
    const [verb, wanted] = args.trim().split(/\s+(.*)/);
    if (!verb) {
      const lines = [...terminals.of(session)].map(([name, { attachCommand }]) => `${name}: ${attachCommand}`);
      return { notice: lines.join("\n") || "No terminal is open." };
    }
    if (verb !== "keep") throw new Error("Usage: /terminals [keep <name>]");
    const [name, terminal] = terminals.find(session, wanted);
    await terminal.keep();
    return { notice: `"${name}" now runs until you end it: ${terminal.attachCommand}` };
  },
});

export const terminals = defineFeature({
  name: "terminals",
  setup(belay) {
    if (!belay.host.can.act) return {};
    const open = new Terminals();
    return {
      tools: [interactiveBash(belay, open)],
      commands: [terminalsCommand(open)],
      hooks: [
        {
          name: "interactive-bash-session",
          compaction({ session }) {
            const names = [...open.of(session).keys()].join(", ");
            return { context: names && `Your open interactive_bash terminals: ${names}.` };
          },
          settled: ({ session }) => void open.close((owner) => owner.parent === session && !belay.gate.isActive(owner)),
          deleted: ({ session }) => open.close((owner) => owner.lineage.includes(session)),
        },
      ],
      dispose: () => open.close(() => true),
    };
  },
});
