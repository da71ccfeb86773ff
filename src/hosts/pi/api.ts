/** The part of Pi's extension API and SDK that Belay uses. Pi supplies the code, and so does a fork of it. */

export type Part =
  | { type: "text"; text: string }
  | { type: "image"; data: string; mimeType: string }
  | { type: "toolCall"; id: string; name: string; arguments: unknown };

export interface Message {
  role: "user" | "assistant" | "toolResult" | "custom" | "compactionSummary";
  content?: string | Part[];
  summary?: string;
  toolCallId?: string;
  stopReason?: "stop" | "length" | "toolUse" | "error" | "aborted";
  errorMessage?: string;
  usage?: Record<"input" | "output" | "cacheRead" | "cacheWrite", number> & { cost: { total: number } };
}

export interface Model {
  provider: string;
  id: string;
  baseUrl: string;
  reasoning: boolean;
  contextWindow: number;
  maxTokens: number;
}

export interface SessionManager {
  getSessionId(): string;
  getSessionDir(): string;
  getBranch(): { type: string; customType?: string; data?: string; message?: Message; content?: Message["content"] }[];
}

export interface Ui {
  confirm(title: string, message: string, options: { signal?: AbortSignal }): Promise<boolean>;
  notify(text: string): void;
  setWidget(key: string, lines?: string[]): void;
}

export interface Context {
  ui: Ui;
  mode: "tui" | "rpc" | "json" | "print";
  hasUI: boolean;
  cwd: string;
  sessionManager: SessionManager;
  modelRegistry: { runtime: unknown; getAvailable(): Model[] };
  model?: Model;
  signal?: AbortSignal;
  isIdle(): boolean;
  isProjectTrusted(): boolean;
  abort(): void;
}

export interface CallEvent {
  toolCallId: string;
  toolName: string;
  input: Record<string, unknown>;
}

export interface ResultEvent extends CallEvent {
  content: Part[];
  isError: boolean;
  structuredContent?: unknown;
  details?: { truncation?: { firstLineExceedsLimit: boolean } };
}

interface Events {
  session_start: object;
  session_shutdown: object;
  session_compact: object;
  session_tree: object;
  input: { text: string; streamingBehavior?: string };
  model_select: { model: Model };
  before_agent_start: { systemPromptOptions: { sections: Record<string, string>; skills: unknown[] } };
  context: { messages: Message[] };
  before_provider_request: { payload: Record<string, unknown> };
  message_update: object;
  message_end: { message: Message };
  turn_end: { message: Message; context: { pendingMessages: Message[] } };
  agent_settled: { aborted: boolean };
  tool_call: CallEvent;
  tool_result: ResultEvent;
  ui_prompt_start: { kind: string; title?: string };
  ui_prompt_end: object;
}

export interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    prepareArguments?(args: unknown): unknown;
    execute(id: string, args: unknown, signal?: AbortSignal): Promise<{ content: Part[]; details: object }>;
  }): void;
  registerCommand(name: string, command: { description: string; handler(args: string): Promise<void> }): void;
  sendMessage(
    message: { customType: string; content: string; display: boolean },
    options: { triggerTurn?: boolean; deliverAs?: "nextTurn" },
  ): void;
  sendUserMessage(text: string, options: { deliverAs: "steer" }): void;
  appendEntry(customType: string, data?: string): void;
  getActiveTools(): string[];
  setActiveTools(names: string[]): void;
  getCommands(): { name: string; description?: string; source: string; sourceInfo: { path: string } }[];
  getSettings(): { defaultProvider?: string; defaultModel?: string };
  setModel(model: Model): Promise<boolean>;
  setThinkingLevel(level: string): void;
}

export interface AgentSession {
  bindExtensions(bindings: { uiContext?: Ui }): Promise<void>;
  prompt(text: string, options: { expandPromptTemplates: boolean; images: Part[] }): Promise<void>;
  waitForIdle(): Promise<void>;
  extensionRunner: { emit(event: { type: "session_shutdown"; reason: "quit" }): Promise<unknown> };
  dispose(): void;
}

export interface Sdk {
  getAgentDir(): string;
  parseArgs(args: string[]): { model?: string; extensions?: string[]; noExtensions?: boolean };
  createAgentSession(options: object): Promise<{ session: AgentSession }>;
  DefaultResourceLoader: new (options: object) => { reload(): Promise<void> };
  SettingsManager: { create(cwd: string, agentDir: string, options: { projectTrusted: boolean }): unknown };
  SessionManager: {
    create(cwd: string, folder: string, options: { id: string }): SessionManager;
    open(file: string): SessionManager;
    findById(cwd: string, id: string, folder?: string): string | undefined;
    list(
      cwd: string,
      folder?: string,
    ): Promise<{ id: string; cwd: string; name?: string; firstMessage: string; created: Date; modified: Date }[]>;
  };
}
