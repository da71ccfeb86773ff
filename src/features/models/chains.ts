/** The models that suit an agent or a category, best first, each as `id` or `id:level`. */
export interface Chain {
  models: string[];
  /** This model must be available. */
  requiresModel?: string;
  /** One of `models` must be available. */
  requiresAnyModel?: boolean;
  /** One of these providers must be available. */
  requiresProvider?: string[];
}

const OPUS = "claude-opus-5";
const SONNET = "claude-sonnet-5";
const FABLE = "claude-fable-5";
const HAIKU = "claude-haiku-4-5";
const SOL = "gpt-5.6-sol";
const TERRA = "gpt-5.6-terra";
const LUNA = "gpt-5.6-luna";
const GEMINI = "gemini-3.1-pro";
const KIMI = "kimi-k3";
const GLM = "glm-5.2";
const MINIMAX = ["minimax-m3", "minimax-m2.7"];

const worker: Chain = { models: [SONNET, KIMI, `${SOL}:medium`, ...MINIMAX] };
const searcher: Chain = {
  models: [
    `${LUNA}-fast:low`,
    "deepseek-v4-flash:max",
    "qwen3.7-plus",
    "minimax-m2.7-highspeed",
    ...MINIMAX,
    HAIKU,
    "gpt-5.4-nano",
  ],
};

export const AGENT_CHAINS: Record<string, Chain> = {
  sisyphus: { models: [`${OPUS}:max`, KIMI, `${SOL}:medium`, GLM], requiresAnyModel: true },
  hephaestus: { models: [`${SOL}:medium`], requiresProvider: ["openai", "github-copilot", "opencode", "vercel"] },
  prometheus: { models: [`${FABLE}:xhigh`, `${KIMI}:max`] },
  atlas: worker,
  "sisyphus-junior": worker,
  oracle: { models: [`${SOL}:xhigh`, `${GEMINI}:high`, `${OPUS}:max`, GLM] },
  librarian: searcher,
  explore: searcher,
  "multimodal-looker": { models: [`${SOL}:low`, KIMI, "glm-4.6v", "gpt-5-nano", "gemini-3.6-flash", HAIKU] },
  metis: { models: [`${OPUS}:high`, `${KIMI}:low`] },
  momus: { models: [`${TERRA}:high`, `${SOL}:xhigh`, `${OPUS}:max`, `${GEMINI}:high`, GLM] },
};

export const CATEGORY_CHAINS: Record<string, Chain> = {
  quick: {
    models: [
      "kimi-for-coding-highspeed",
      `${LUNA}-fast:low`,
      "deepseek-v4-flash:off",
      "qwen3.6-flash:low",
      ...MINIMAX.map((id) => `${id}:max`),
      "grok-4.20-0309-non-reasoning",
      `${HAIKU}:off`,
    ],
  },
  deep: { models: [`${SOL}:medium`], requiresModel: SOL },
  ultrabrain: { models: [`${SOL}:xhigh`] },
  "visual-engineering": { models: [`${OPUS}:max`, `${KIMI}:max`, `${GLM}:max`, `${SOL}:medium`] },
  artistry: { models: [`${FABLE}:xhigh`, `${KIMI}:max`, `${OPUS}:xhigh`] },
  writing: { models: [`${KIMI}:low`, `${OPUS}:low`, "gemini-3.6-flash"] },
  "unspecified-low": {
    models: [
      `${LUNA}:xhigh`,
      `${TERRA}:high`,
      `${SONNET}:low`,
      "qwen3.8-max:max",
      "deepseek-v4-pro:max",
      "mimo-v2.5-pro:max",
    ],
  },
  "unspecified-high": { models: [`${KIMI}:max`, `${OPUS}:xhigh`, `${SOL}:high`] },
};

/** When several providers serve a model, makers and their subscriptions come before resellers. Others come last. */
export const PROVIDER_ORDER = [
  "anthropic",
  "openai",
  "google",
  "kimi-for-coding",
  "moonshotai",
  "zai-coding-plan",
  "minimax-coding-plan",
  "deepseek",
  "xai",
  "github-copilot",
  "opencode-go",
  "opencode",
  "vercel",
];
