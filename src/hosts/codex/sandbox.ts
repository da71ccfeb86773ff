import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { ancestors } from "../../core/system/paths.ts";
import { shellProgram } from "../../core/system/windows.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";
import type { Rules } from "../hooks/dialect.ts";
import type { McpCall } from "../mcp/serve-tools.ts";

/** Each opens `$1` as the act would, and changes nothing. */
const PROBES = {
  read: 'true < "$1"',
  write: 'true >> "$1"',
  create: 'mkdir "$1" && rmdir "$1"',
};

interface State {
  permissionProfile?: {
    type: string;
    file_system?: { entries?: { path: { value?: { kind: string } }; access: string }[] };
  };
}

/** Spares a search one probe for each file, in the usual case that nothing is hidden. */
function readsAll(state: unknown): boolean {
  const { type, file_system: { entries = [] } = {} } = (state as State | undefined)?.permissionProfile ?? {};
  const hidesNothing = entries.every(({ access }) => access === "read" || access === "write");
  return type === "disabled" || (hidesNothing && entries.some(({ path }) => path.value?.kind === "root"));
}

/** Codex runs Belay outside its sandbox, and says with each call what that is. Codex itself then enforces it. */
export class Sandbox implements Rules {
  private launcher: string[] = [];
  private readsAll = false;
  private readonly passed = new Set<string>();

  constructor(private readonly directory: string) {}

  observe({ meta }: McpCall): void {
    const program = (meta["codex/sandbox-launcher"] as { codexExecutable?: string } | undefined)?.codexExecutable;
    const state = JSON.stringify(meta["codex/sandbox-state"]);
    if (state !== this.launcher[3]) this.passed.clear();
    this.readsAll = readsAll(meta["codex/sandbox-state"]);
    this.launcher = program && state ? [program, "sandbox", "--sandbox-state-json", state, "--"] : [];
  }

  sandbox(): string[] {
    if (!this.launcher.length) throw new Error("Codex did not say what its sandbox allows, so Belay does nothing.");
    return this.launcher;
  }

  async permit(request: PermissionRequest): Promise<void> {
    if (request.kind === "shell") {
      if (!request.sandboxed) throw new Error(`This would run outside the sandbox. Use the shell: ${request.command}`);
      return void this.sandbox();
    }
    if (request.kind === "tool") return;
    if (request.kind === "server") {
      if (request.readOnly) return;
      throw new Error(`${request.name} would act outside the sandbox. Its server must be added to Codex itself.`);
    }
    const firstMissing = ancestors(request.path).findLast((path) => !existsSync(path));
    if (request.kind === "read") return firstMissing || this.readsAll ? undefined : this.probe("read", request.path);
    await this.probe(firstMissing ? "create" : "write", firstMissing ?? request.path);
  }

  private async probe(act: keyof typeof PROBES, path: string): Promise<void> {
    const [program = "", ...args] = this.sandbox();
    if (this.passed.has(`${act} ${path}`)) return;
    await promisify(execFile)(program, [...args, shellProgram("sh"), "-c", PROBES[act], "probe", path], {
      cwd: this.directory,
    }).catch(() => {
      throw new Error(`Codex's sandbox does not let this session ${act} ${path}.`);
    });
    this.passed.add(`${act} ${path}`);
  }
}
