import { randomUUID } from "node:crypto";
import type { Usage } from "../../core/events.ts";
import { readText } from "../../core/system/files.ts";
import { clip } from "../../core/util/text.ts";
import type { LaunchOptions, Spending } from "../driver.ts";
import { JsonLines } from "../shared/json-lines.ts";
import { TOOL_PREFIX } from "./rules.ts";

const STREAM = ["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"];

type ModelUsage = Record<`${"input" | "output" | "cacheReadInput" | "cacheCreationInput"}Tokens` | "costUSD", number>;
type PermissionRequest = { subtype: string; tool_name: string; input: Record<string, unknown> };
type Message =
  | { type: "assistant"; message: { id: string; usage: { output_tokens: number } } }
  | { type: "system"; task_type?: string }
  | { type: "control_request"; request_id: string; request: PermissionRequest }
  | { type: "control_response"; response: { request_id: string; response?: { agents?: { name: string }[] } } }
  | { type: "result"; is_error: boolean; result?: string; errors?: string[]; modelUsage: Record<string, ModelUsage> };

/** A headless Claude Code that takes prompts and asks for permissions. */
export class Stream extends JsonLines<Message> {
  private readonly replyIds = new Set<string>();
  private readonly earlier: ModelUsage[];
  private models: ModelUsage[] = [];
  private hadSubAgents = false;

  constructor(
    args: string[],
    private readonly options: LaunchOptions,
    resumedTranscript?: string,
  ) {
    super("claude", [...STREAM, "--permission-prompt-tool=stdio", ...args], {
      cwd: options.directory,
      env: options.env,
    });
    // The totals of a resumed session go on from where they stood.
    const lines = resumedTranscript ? readText(resumedTranscript) : undefined;
    const totals = lines?.match(/^\{"type":"cost-state".*\}$/gm)?.at(-1);
    this.earlier = totals ? Object.values(JSON.parse(totals).modelUsage) : [];
    void this.ended.then(options.onLost);
  }

  /** The host's own agents, and those of the user and of plugins. */
  async agentNames(): Promise<string[]> {
    const request = { subtype: "initialize" };
    const agents = await this.request<{ name: string }[]>((request_id) => ({
      type: "control_request",
      request_id,
      request,
    }));
    return agents.map(({ name }) => name);
  }

  prompt(content: string): void {
    this.send({ type: "user", message: { role: "user", content } });
  }

  interrupt(): void {
    this.send({ type: "control_request", request_id: randomUUID(), request: { subtype: "interrupt" } });
  }

  spent(): Spending | undefined {
    const total = (models: ModelUsage[], key: keyof ModelUsage): number =>
      models.reduce((amount, model) => amount + model[key], 0);
    const sum = (key: keyof ModelUsage): number => total(this.models, key) - total(this.earlier, key);
    const usage: Usage = {
      input: sum("inputTokens"),
      output: sum("outputTokens"),
      reasoning: 0,
      cacheRead: sum("cacheReadInputTokens"),
      cacheWrite: sum("cacheCreationInputTokens"),
      cost: sum("costUSD"),
    };
    return this.models.length ? { usage, replies: this.replyIds.size } : undefined;
  }

  protected handle(message: Message): void {
    if (message.type === "assistant" && message.message.usage.output_tokens) this.replyIds.add(message.message.id);
    if (message.type === "control_response") {
      this.replies.emit(message.response.request_id, message.response.response?.agents ?? []);
    }
    if (message.type === "system") this.hadSubAgents ||= message.task_type === "local_agent";
    if (message.type === "control_request" && message.request.subtype === "can_use_tool") {
      const response = { subtype: "success", request_id: message.request_id, response: this.decide(message.request) };
      this.send({ type: "control_response", response });
    }
    if (message.type !== "result") return;
    this.models = Object.values(message.modelUsage);
    const said = message.result ?? message.errors?.join(" ") ?? "";
    if (message.is_error) this.options.onLost(said || "Claude Code failed.");
    // A sub-agent that ends starts another turn.
    else if (this.hadSubAgents) this.options.onTurnEnd();
    else this.options.onLost(`Claude Code ended its turn without Belay's verdict: ${clip(said, 300)}`);
  }

  /** In `acceptEdits` mode an edit is asked about only where a rule or its place demands it, so none counts as one. */
  private decide({ tool_name: action, input }: PermissionRequest): object {
    if (action === "AskUserQuestion") return { behavior: "deny", message: "Nobody is here to answer." };
    const resources = [String(input.command ?? input.file_path ?? input.url ?? input.tool ?? "")];
    const allowed = action.startsWith(TOOL_PREFIX) || this.options.approve({ action, resources, isEdit: false });
    return allowed
      ? { behavior: "allow", updatedInput: input }
      : { behavior: "deny", message: "Permission was refused." };
  }
}
