import type { PermissionRule } from "./feature.ts";
import type { HostFiles, HostSkill } from "./prompts/host-files.ts";
import type { ModelRef, Session } from "./session.ts";

/** What differs between hosts. Features ask this, never which host they are on. */
export interface Capabilities {
  /** The host has a todo tool of its own. */
  todoTool: boolean;
  /** The host has a `/goal` command of its own. */
  goalCommand: boolean;
  /** The argument that names the file in the host's own file tools. */
  fileArgument: string;
  /** Belay may rewrite what the host's `read` shows, and replace its `edit`. */
  fileTools?: boolean;
  /** Whether the host gives this model a patch tool in place of `edit`. */
  editsByPatch?(model: ModelRef): boolean;
  /** Belay can start a turn in a session that is at rest. Otherwise mail waits for the next prompt. */
  wake: boolean;
  /** Belay can write files and run the model's commands within the host's rules. Otherwise only the host's tools do. */
  act: boolean;
  /** Belay can start child sessions. Otherwise its agents are sub-agents that the host starts. */
  children: boolean;
  /** The host's shell tool takes no Bash. */
  onlyPowerShell?: boolean;
  /** The host has no tool that reads the web. */
  lacksWeb?: boolean;
  /** One process serves many terminals, so its environment may be that of another than the user's. */
  sharedProcess?: boolean;
  /** A folder outside the project whose files the model may read without a prompt. */
  outputFolder?: string;
  /** The rules, skills and other prompt files that the host loads by itself. */
  loads?: HostFiles;
}

export interface HostAgent {
  name: string;
  description?: string;
  mode: "primary" | "subagent" | "all";
  /** False for an agent that only reads or plans. */
  canEdit: boolean;
  hidden?: boolean;
  model?: ModelRef;
}

export interface HostModel {
  provider: string;
  id: string;
  variants: string[];
  /** Whether it takes sampling settings. */
  temperature: boolean;
  maxOutput: number;
  /** It runs on the user's machine or network. */
  local: boolean;
  /** The host offers it without an account. */
  keyless: boolean;
}

/** The models that the host can reach. */
export interface Catalog {
  models: HostModel[];
  /** The model that the host uses when none is named, and whether the user made it so. */
  default?: ModelRef;
  configured: boolean;
}

/** A host's models, and its agents with the default first. */
export interface Survey {
  catalog: Catalog;
  agents: HostAgent[];
}

export interface TranscriptMessage {
  role: "user" | "assistant";
  text: string;
  /** The tool calls in the message, each with its result. */
  calls?: { name: string; args: unknown; output: string }[];
}

export interface StoredSession {
  id: string;
  parentId?: string;
  title: string;
  directory: string;
  createdAt: number;
  updatedAt: number;
}

/** A file for the model to see, as a `data:` URL. */
export interface Attachment {
  name: string;
  mime: string;
  url: string;
}

/** The port to a coding agent: all that Belay may ask of one. Events come the other way, through `Belay`. */
export interface Host {
  readonly can: Capabilities;
  /** Adds a message of Belay's to a session, starting a turn if it is idle. Only the turn gate calls this. */
  send(session: Session, text: string): Promise<void>;
  /** Creates a child session, and gives its id. A host that cannot start it in `directory` must take `workdir` for its shell. */
  createChild(
    parent: Session,
    child: { title: string; agent: string; model?: ModelRef; directory: string },
  ): Promise<string>;
  /** Starts a child's turn on its `agent` and `model`, under rules no looser than its parent's. */
  prompt(child: Session, text: string, files: Attachment[]): Promise<void>;
  /** Whether `retry` works for this session. A host without it has no fallback between models. */
  canRetry?(session: Session): boolean;
  /** Takes up a turn that failed or was aborted, on the session's `model`, without repeating its prompt. */
  retry?(session: Session): Promise<void>;
  /** Sends words that the user wrote elsewhere as their own message, starting a turn if the session is idle. */
  relay?(session: Session, text: string): Promise<void>;
  abort(session: Session): Promise<void>;
  transcript(sessionId: string): Promise<TranscriptMessage[]>;
  /** The project's sessions, newest first. A host may add those of other projects. */
  history?(): Promise<StoredSession[]>;
  /** Summarises a busy session before its next request. A host that does so in time by itself leaves this out. */
  compact?(session: Session): Promise<void>;
  /** Runs the formatter that the user set up in the host, where the host does not do so for Belay's tools. */
  format?(path: string): Promise<void>;
  /** The skills that the host has found, where Belay's tool takes the place of its own. */
  skills?(): Promise<HostSkill[]>;
  /** Keeps the host from sending a nested instruction file that Belay has just sent. */
  markAsSent?(session: Session, file: string): Promise<void>;
  /** The lists of rules that must each allow what a session does, for a worker in another host to keep. */
  rulesOf?(session: Session): Promise<PermissionRule[][]>;
  /** Every agent that the host knows: its own, the user's and Belay's. */
  agents(): Promise<HostAgent[]>;
  /** A host that chooses every model itself leaves this out. */
  models?(): Promise<Catalog>;
  /** The program and arguments that put a command of the model's into the host's sandbox, if it has one. */
  sandbox?(): string[];
  /** The program and arguments that show a session live in a terminal, if one could reach this host. */
  viewer?(session: Session): string[] | undefined;
  /** Shows the user, not the model, a short message. */
  notify(session: Session, text: string): Promise<void>;
}
