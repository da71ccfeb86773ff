import type { Command } from "commander";

const EXAMPLES: Record<string, string[]> = {
  belay: ["belay install", 'belay run --check "npm test" "fix the failing test"', "belay status --watch"],
  goal: ["belay goal", "belay goal resume --allow edits"],
  models: ["belay models --model anthropic/claude-opus-5", "belay models --use cheap"],
  rules: ["belay rules src/index.ts"],
  stop: ["belay stop --all"],
  trust: ["belay trust --list", "belay trust --yes"],
  install: ["belay install", "belay install --dry-run", "belay install --host opencode --yes --disable-incumbent"],
  uninstall: ["belay uninstall", "belay uninstall --yes --purge"],
  update: ["belay update --dry-run", "belay update --from ./belay-harness-0.2.0.tgz"],
  doctor: ["belay doctor", "belay doctor --no-load --json"],
  config: ["belay config show", "belay config show --json | jq .unused"],
  completions: ["source <(belay completions bash)", "belay completions fish | source"],
  mcp: ["belay mcp oauth login my-server", "belay mcp serve --read-only"],
  plans: ["belay plans --json"],
  schema: ["belay schema > belay.schema.json"],
};

export function addExamples(program: Command): void {
  for (const command of [program, ...program.commands]) {
    const lines = EXAMPLES[command.name()];
    if (lines) command.addHelpText("after", `\nExample${lines.length > 1 ? "s" : ""}:\n  ${lines.join("\n  ")}`);
  }
}
