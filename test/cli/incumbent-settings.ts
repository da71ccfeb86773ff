const on = (names) => Object.fromEntries(names.split(" ").map((name) => [name, true]));
const numbers = (names, value = 7) => Object.fromEntries(names.split(" ").map((name) => [name, value]));
const texts = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "text"]));

const tuning = {
  model: "openai/gpt-5.6-sol",
  models: [
    "a/b:high",
    { model: "a/c", reasoning: "low", temperature: 1, top_p: 1, max_tokens: 9, provider_options: {} },
  ],
  fallback_models: "a/d",
  reasoning: "high",
  variant: "max",
  reasoningEffort: "low",
  temperature: 0.5,
  top_p: 0.9,
  maxTokens: 900,
  thinking: { type: "enabled", budgetTokens: 2000 },
  textVerbosity: "low",
  tools: { webfetch: false },
  disable: false,
  ...texts("description prompt_append"),
};
const swap = { model: "a/e", reasoning: "max", variant: "max" };

/** The keys that oh-my-openagent 4.19.4 takes at the root of `omo.jsonc`, for all of its editions. */
export const SHARED = {
  agents: {
    explore: { execution_mode: "in-process", background: true, ...numbers("max_depth max_turns") },
    librarian: { allowed_subagents: ["explore"], disallowed_tools: ["bash"] },
  },
  categories: {
    quick: {
      ...tuning,
      ...numbers("max_tokens max_prompt_tokens"),
      ...on("is_unstable_agent warn_unavailable"),
      provider_options: { a: 1 },
    },
  },
  models: { fast: { model: "a/f", reasoning: "low" } },
  teams: { reviewers: { members: [{ name: "a", category: "quick", prompt: "text" }] } },
  codegraph: {
    ...on("enabled auto_init auto_provision daemon telemetry"),
    excluded_roots: ["/a"],
    install_dir: "/b",
    watch_debounce_ms: 7,
  },
  task: {
    default_execution_mode: "in-process",
    ...numbers("default_concurrency max_depth residency_max_children ttl_ms"),
    provider_concurrency: { a: 1 },
    model_concurrency: { "a/b": 1 },
    state_dir: "/a",
    reattach_on_reconcile: true,
    ...Object.fromEntries(["warnings", "wait", "team"].map((key) => [key, {}])),
  },
};

/** Every key of its OpenCode plugin. */
export const PLUGIN = {
  disabled_agents: ["metis"],
  disabled_mcps: ["context7"],
  disabled_skills: ["frontend"],
  disabled_hooks: ["comment-checker"],
  disabled_tools: ["look_at"],
  disabled_providers: ["vercel"],
  disabled_commands: ["refactor"],
  default_run_agent: "atlas",
  agent_order: ["atlas", "sisyphus"],
  agent_definitions: ["./agent.md"],
  mcp_env_allowlist: ["A"],
  ...on("hashline_edit model_fallback telemetry auto_update new_task_system_enabled"),
  agents: {
    hephaestus: {
      ...tuning,
      category: "deep",
      skills: ["git-master"],
      providerOptions: { a: 1 },
      mode: "all",
      color: "#aabbcc",
      ...texts("prompt displayName"),
      permission: {
        ...Object.fromEntries(
          ["edit", "webfetch", "task", "doom_loop", "external_directory"].map((key) => [key, "ask"]),
        ),
        bash: { "git *": "allow" },
      },
      ultrawork: swap,
      compaction: swap,
      allow_non_gpt_model: true,
    },
  },
  background_task: {
    modelConcurrency: { "a/b": 0 },
    providerConcurrency: { a: 2 },
    ...numbers("defaultConcurrency maxDepth"),
    ...numbers("staleTimeoutMs messageStalenessTimeoutMs taskTtlMs sessionGoneTimeoutMs", 600_000),
    ...numbers("taskCleanupDelayMs syncPollTimeoutMs maxToolCalls", 600_000),
    circuitBreaker: { enabled: true, ...numbers("maxToolCalls consecutiveThreshold", 30) },
  },
  runtime_fallback: {
    ...on("enabled notify_on_fallback restore_primary_after_cooldown"),
    retry_on_errors: [429],
    ...numbers("max_fallback_attempts cooldown_seconds timeout_seconds"),
  },
  team_mode: {
    ...on("enabled tmux_visualization"),
    ...numbers("max_parallel_members max_members max_messages_per_run max_wall_clock_minutes max_member_turns"),
    ...numbers("message_payload_max_bytes recipient_unread_max_bytes mailbox_poll_interval_ms", 4096),
    base_dir: "~/.omo",
  },
  tmux: {
    enabled: true,
    layout: "tiled",
    isolation: "window",
    ...numbers("main_pane_size main_pane_min_width agent_pane_min_width", 50),
  },
  openclaw: {
    enabled: true,
    gateways: {
      web: { type: "http", url: "http://127.0.0.1/hush", method: "POST", headers: { A: "hush" }, timeout: 7000 },
      shell: { type: "command", command: "true" },
    },
    hooks: { stop: { enabled: true, gateway: "web", instruction: "text" } },
    replyListener: {
      discordBotToken: "hush",
      telegramBotToken: "hush",
      ...texts("discordMention"),
      discordChannelId: "1",
      telegramChatId: "2",
      authorizedDiscordUserIds: ["3"],
      pollIntervalMs: 4000,
      ...numbers("rateLimitPerMinute maxMessageLength"),
      includePrefix: false,
    },
  },
  claude_code: {
    ...on("mcp commands skills agents hooks plugins"),
    plugins_override: { "a@b": false },
    anthropic_provider: "a",
  },
  skills: {
    sources: ["./skills", { path: "./more", recursive: true, glob: "*" }],
    enable: ["a"],
    disable: ["b"],
    c: false,
    d: {
      ...texts("description template from model agent argument-hint license compatibility"),
      ...on("subtask disable"),
      metadata: { a: "b" },
      "allowed-tools": ["read"],
    },
  },
  sisyphus_agent: { disabled: true, planner_enabled: false, ...on("default_builder_enabled replace_plan tdd") },
  experimental: {
    ...on("task_system preemptive_compaction aggressive_truncation truncate_all_tool_outputs disable_omo_env"),
    ...on("model_fallback_title disable_live_parent_wake_routing safe_hook_creation"),
    ...numbers("max_tools plugin_load_timeout_ms"),
    dynamic_context_pruning: {
      enabled: true,
      notification: "off",
      turn_protection: {},
      protected_tools: [],
      strategies: {},
    },
  },
  goal: { ...on("enabled auto_start"), default_max_iterations: 7 },
  default_mode: on("ultrawork goal"),
  monitor: {
    ...on("enabled live_mode_enabled"),
    ...numbers("max_monitors_per_session batch_max_lines ring_max_lines"),
    ...numbers("max_runtime_ms batch_max_bytes flush_interval_ms line_max_bytes pattern_max_length", 2048),
    allowed_commands: ["tail"],
  },
  git_master: { commit_footer: "text", include_co_authored_by: false, git_env_prefix: "A=1" },
  browser_automation_engine: { provider: "agent-browser", playwright_mcp_args: ["--headless"] },
  model_capabilities: { ...on("enabled auto_refresh_on_start"), refresh_timeout_ms: 7, source_url: "http://127.0.0.1" },
  websearch: { provider: "tavily" },
  comment_checker: { custom_prompt: "{{comments}}" },
  notification: { force_enable: true },
  babysitting: { timeout_ms: 70_000 },
  start_work: { auto_commit: true },
  keyword_detector: { enabled_expansions: ["ultrawork"], disabled_keywords: ["team"] },
  tui: { sidebar: { enabled: false } },
  i18n: { locale: "zh" },
  sisyphus: { tasks: { ...texts("storage_path task_list_id"), claude_code_compat: true } },
  ralph_loop: { enabled: true, default_max_iterations: 7 },
};
