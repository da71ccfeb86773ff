import type { ModelRef, Session } from "./session.ts";
import type { PermissionRequest } from "./tools/tool.ts";

/** What a tool does, whatever its host calls it. */
export type ToolKind =
  "read" | "search" | "edit" | "write" | "patch" | "shell" | "todo" | "task" | "question" | "other";

export interface ToolCall {
  id: string;
  name: string;
  kind: ToolKind;
  args: Record<string, unknown>;
  /** The absolute paths of the files that the call names. */
  paths: string[];
  /** The command line of a shell call. */
  command?: string;
  /** How a shell call ended, if it ran in the project's directory and the host says. */
  exitCode?: number;
}

export const writesFiles = ({ kind }: ToolCall): boolean => ["edit", "write", "patch"].includes(kind);

/** A file's text around a tool call, without a byte-order mark. A side is missing where there was no file. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

export interface Usage {
  input: number;
  output: number;
  reasoning: number;
  cacheRead: number;
  cacheWrite: number;
  cost: number;
}

export const totalTokens = ({ input, output, reasoning, cacheRead, cacheWrite }: Omit<Usage, "cost">): number =>
  input + output + reasoning + cacheRead + cacheWrite;

export interface RequestSettings {
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  /** Options for the provider. */
  options?: Record<string, unknown>;
}

/** A request that got no answer. An abort or a full context window is none. */
export interface ModelError {
  message: string;
  /** The HTTP status, if there was one. */
  status?: number;
  /** The host's type of error says that the model is out of reach: a limit, a login, an outage or a stall. */
  unavailable: boolean;
}

/** How the host's turn ended. */
export type TurnEnd =
  { kind: "finished"; reply: string } | { kind: "failed"; error: string; cause?: ModelError } | { kind: "aborted" };

/** Where a session stands once nothing more will happen without the user. */
export interface Outcome {
  status: "done" | "unfinished" | "asked" | "refused" | "aborted" | "failed";
  reason: string;
  reply: string;
  /** The work that was open, if the turn got far enough to tell. */
  open?: string[];
}

/** A prompt that the host shows the user in the middle of a turn. */
export interface Ask {
  kind: "permission" | "question";
  text: string;
  /** Answers a question with the user's own words, if the host allows that. */
  answer?(text: string): Promise<void>;
}

interface Context {
  /** Text for the model. It is stored with the prompt, result or summary, so it is sent once. */
  context?: string;
}

/** Work that is not done when a turn ends. */
export interface OpenWork {
  /** What is open, in a few words for the user. */
  open: string;
  /** What to tell the model. Without it the work is reported, not resumed. */
  resume?: string;
  /** Names of the steps finished so far. A new one is progress. */
  finished?: string[];
}

/** Each event, with what a handler receives and what it may decide. */
export interface Events {
  /** Chooses the model for a user's prompt, which may have `named` one. Handlers see the choice so far as the session's `model`. */
  route: { input: { text: string; named?: ModelRef }; decision: { model?: ModelRef } };
  /** Gives the settings of the request that is about to go to the session's model. */
  tune: { input: object; decision: { settings?: RequestSettings } };
  /** Comes before `prompt`. A prompt that is denied starts no turn. */
  beforePrompt: { input: { text: string }; decision: { deny?: string } };
  /** A prompt from the user or, in a child, from its parent. Belay's own messages raise no event. */
  prompt: { input: { text: string }; decision: Context };
  /** The host waits for these handlers before each request to the model. `signal` aborts when the turn ends. */
  beforeRequest: { input: { signal: AbortSignal }; decision: never };
  /** The host will retry by itself unless the error is `final`. `model` takes over the turn; `error` rewords its end. */
  modelError: { input: { error: ModelError; final: boolean }; decision: { model?: ModelRef; error?: string } };
  /** The session wants to start a child, by any route. Handlers are guards. */
  beforeChild: { input: object; decision: { deny?: string } };
  /** The model ended its turn, and the session waits for its children. */
  waiting: { input: object; decision: never };
  /** Handlers are guards: one that fails denies the call. `args` replace the call's own of the same names, and `paths` are the files that it then names. */
  beforeTool: { input: { call: ToolCall }; decision: { deny?: string; args?: ToolCall["args"]; paths?: string[] } };
  /** One of Belay's tools is about to ask the host for a permission. Handlers are guards. */
  permit: { input: { request: PermissionRequest }; decision: { deny?: string } };
  /** A tool succeeded. `output` replaces its result, for later handlers too. `changes` omits the shell's. */
  afterTool: {
    input: { call: ToolCall; output: string; changes: FileChange[] };
    decision: Context & { output?: string };
  };
  /** A call was denied or ended in an error. Not every host reports the errors. */
  toolFailed: { input: { callId: string }; decision: never };
  /** The model ended its turn, and no child or mail is outstanding. `signal` aborts when the user steps in. */
  idle: { input: { reply: string; asked: boolean; signal: AbortSignal }; decision: OpenWork };
  /** The idle hooks found nothing open, and the model asked nothing. The work is about to count as done. */
  finishing: { input: { signal: AbortSignal }; decision: OpenWork };
  /** The history is being summarised. The context returned is in the next request, whatever the summary says. */
  compaction: { input: object; decision: Context };
  /** The host waits for the user. `answered` aborts when it no longer does. */
  asking: { input: Ask & { answered: AbortSignal }; decision: never };
  usage: { input: { usage: Usage }; decision: never };
  abort: { input: { reason: string }; decision: never };
  /** The user stopped all continuation. */
  stop: { input: object; decision: never };
  settled: { input: { outcome: Outcome }; decision: never };
  /** The user took back messages, and with them the context that they carried. */
  rewound: { input: object; decision: never };
  deleted: { input: object; decision: never };
}

export type EventName = keyof Events;
export type EventOf<Name extends EventName> = Events[Name]["input"] & { session: Session };
export type DecisionOf<Name extends EventName> = Events[Name]["decision"];

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with nothing to decide returns nothing
type Answer<Name extends EventName> = DecisionOf<Name> | undefined | void;

export type Handlers = { [Name in EventName]?: (event: EventOf<Name>) => Answer<Name> | Promise<Answer<Name>> };
