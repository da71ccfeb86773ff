import { parseArgs } from "node:util";

const ACTIONS = {
  "new-session": "new",
  "send-keys": "send",
  "capture-pane": "capturep",
  "kill-session": "kill-session",
  "list-sessions": "ls",
} as const;

const text = (short: string) => ({ type: "string", short }) as const;
const flag = (short: string) => ({ type: "boolean", short }) as const;

const FLAGS = {
  name: text("s"),
  target: text("t"),
  directory: text("c"),
  columns: text("x"),
  rows: text("y"),
  start: text("S"),
  literal: flag("l"),
  // Terminals are always detached, and their screens printed with wrapped lines joined.
  detached: flag("d"),
  print: flag("p"),
  join: flag("J"),
};

export interface Request {
  action: keyof typeof ACTIONS;
  name?: string;
  directory?: string;
  columns: number;
  rows: number;
  /** How many lines to show from above the screen. */
  history: number;
  literal: boolean;
  words: string[];
}

/** Reads a tmux command line. Tmux never sees it: many of its commands and flags run a shell, beyond any permission. */
export async function parseRequest(line: string): Promise<Request> {
  const [command, ...args] = await wordsOf(line);
  const action = (Object.keys(ACTIONS) as Request["action"][]).find(
    (name) => command === name || command === ACTIONS[name],
  );
  if (!action) throw new Error(`"${command}" is not available. Use ${Object.keys(ACTIONS).join(", ")}.`);
  // As in tmux, the flags end at the first other word.
  const { tokens } = parseArgs({ args, options: FLAGS, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind !== "option");
  const given = new Map<string, string | undefined>();
  for (const token of tokens) {
    if (token.kind !== "option") break;
    if (!Object.hasOwn(FLAGS, token.name)) throw new Error(`The flag ${token.rawName} is not available.`);
    given.set(token.name, token.value);
  }
  const size = (name: string, usual: number): number => Math.min(Math.max(Number(given.get(name)) || usual, 10), 500);
  return {
    action,
    name: (given.get("name") ?? given.get("target"))?.replace(/:[\d.]*$/, ""),
    directory: given.get("directory"),
    columns: size("columns", 120),
    rows: size("rows", 40),
    history: given.get("start") === "-" ? Number.POSITIVE_INFINITY : Math.max(-Number(given.get("start")) || 0, 0),
    literal: given.has("literal"),
    words: end ? args.slice(end.index + (end.kind === "option-terminator" ? 1 : 0)) : [],
  };
}

async function wordsOf(line: string): Promise<string[]> {
  const { commands, errors } = (await import("unbash")).parse(line.replace(/^\s*tmux\s+/, ""));
  const command = commands[0]?.command;
  const plain = command?.type === "Command" && !command.redirects.length ? command : undefined;
  if (errors?.length || commands.length !== 1 || !plain?.name)
    throw new Error("Give one tmux command, with its text in quotes.");
  return [plain.name.value, ...plain.args.flatMap((arg) => (arg.type === "Word" ? arg.value : arg.text))];
}
