import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { shellProgram } from "../core/system/windows.ts";

/** A temporary home and an allow-list environment, in which a host runs without the user's files or the network. */
export class Sandbox {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "belay-")));
  readonly home = join(this.folder, "home");
  readonly env: Record<string, string>;

  constructor(path: string) {
    this.env = {
      PATH: path,
      HOME: this.home,
      TMPDIR: join(this.home, "tmp"),
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_update_notifier: "false",
      npm_config_offline: "true",
    };
    mkdirSync(join(this.home, "tmp"), { recursive: true });
    this.write(join(this.home, ".gitconfig"), "[user]\nname = Belay\nemail = belay@localhost\n");
    this.seedOpenCodeFolder(join(this.home, ".config", "opencode"));
  }

  write(file: string, content: string | Uint8Array): void {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  /** OpenCode 1 would otherwise install its plugin package into this config folder, over the network. */
  seedOpenCodeFolder(folder: string): void {
    mkdirSync(join(folder, "node_modules"), { recursive: true });
    this.write(join(folder, "package-lock.json"), '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}');
  }

  configureOpenCode(modelUrl: string, more: object = {}): void {
    this.write(
      join(this.home, ".config", "opencode", "opencode.json"),
      JSON.stringify({ ...scriptedProvider(modelUrl), ...more }),
    );
  }

  async commitAll(project: string): Promise<void> {
    const script = "git init -q && git add -A && git commit -q --allow-empty -m Start";
    await promisify(execFile)(shellProgram("/bin/sh"), ["-c", script], { cwd: project, env: this.env });
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** OpenCode settings with one provider, `mock`, whose models are all served from `url`. */
export function scriptedProvider(url: string, modelIds: string[] = ["m"]): object {
  const model = { tool_call: true, limit: { context: 200_000, output: 8000 }, cost: { input: 1, output: 2 } };
  return {
    model: `mock/${modelIds[0]}`,
    small_model: `mock/${modelIds[0]}`,
    enabled_providers: ["mock"],
    provider: {
      mock: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "none" },
        models: Object.fromEntries(modelIds.map((id) => [id, model])),
      },
    },
  };
}
