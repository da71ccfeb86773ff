import commandBody from "../hooks/command.md";
import type { Parts } from "../hooks/parts.ts";
import { ABOUT, DAY_SECONDS, type Files, hooksFile, markdown, SHARED_EVENTS, serverCommand } from "../hooks/plugin.ts";

const CONTEXT_TOKENS = 25_000;
const TAKES_CONTEXT = ["SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart"];

/** Codex hands a server little more than HOME and PATH, and the variables that it names. */
const VARIABLES = `XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR CODEX_HOME BELAY_PROFILE
  EXA_API_KEY TAVILY_API_KEY CONTEXT7_API_KEY HTTP_PROXY HTTPS_PROXY NO_PROXY NODE_EXTRA_CA_CERTS CI DISPLAY
  OTEL_EXPORTER_OTLP_ENDPOINT OTEL_EXPORTER_OTLP_TRACES_ENDPOINT OTEL_EXPORTER_OTLP_HEADERS OTEL_SDK_DISABLED
  OTEL_EXPORTER_OTLP_TRACES_HEADERS OTEL_TRACES_EXPORTER OTEL_SERVICE_NAME
  DBUS_SESSION_BUS_ADDRESS VIRTUAL_ENV CONDA_PREFIX PYTHONPATH NODE_OPTIONS JAVA_HOME GOPATH GOROOT GOFLAGS CARGO_HOME
  RUSTUP_HOME GEM_HOME DOTNET_ROOT BELAY_GIT_BASH OPENCODE_CONFIG_DIR CLAUDE_CONFIG_DIR OMO_PROFILE OCX_PROFILE`.split(
  /\s+/,
);

export const serverEntry = (variables: string[] = VARIABLES): object => ({
  ...serverCommand("codex"),
  env_vars: variables,
  tool_timeout_sec: DAY_SECONDS,
});

export function pluginFiles({ commands }: Parts): Files {
  const files: Files = {
    ".codex-plugin/plugin.json": {
      ...ABOUT,
      hooks: "./codex/hooks.json",
      mcpServers: "./codex/mcp.json",
      skills: "./codex/skills",
    },
    "codex/mcp.json": { mcpServers: { belay: serverEntry() } },
    "codex/hooks.json": hooksFile({ ...SHARED_EVENTS, Interrupt: [] }, ["model"], (event) => [
      {
        server: "belay",
        ...(TAKES_CONTEXT.includes(event) && { additionalContextLimit: CONTEXT_TOKENS }),
        ...(event === "Interrupt" && { timeout: 3 }),
      },
    ]),
  };
  // Codex has no commands with arguments. A skill that only the user sees puts the name in the `$` menu.
  for (const { name, description } of commands) {
    files[`codex/skills/${name}/SKILL.md`] = markdown({ name, description }, commandBody);
    files[`codex/skills/${name}/agents/openai.yaml`] = "policy:\n  allow_implicit_invocation: false\n";
  }
  return files;
}
