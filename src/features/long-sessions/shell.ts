import type { Hook } from "../../core/feature.ts";
import { parseShell } from "../../core/system/shell-syntax.ts";

const EDITORS = "vi|vim|nvim|nano|pico|emacs|htop";
const MENTIONS_EDITOR = new RegExp(`\\b(?:${EDITORS})\\b`);
const STARTS_EDITOR = new RegExp(`^(?:\\w+=\\S*\\s+|sudo\\s+)*(?:[\\w./-]*/)?(${EDITORS})(?:\\s|$)`);
const NEEDS_NO_KEYS = /\s(?:--?(?:batch|script)|--headless|--version|--help|-[eE]s?|-[hclsS]|\+\S+|['"]\+.*)(?:\s|$)/;

/** Nobody can press a key in the model's shell, so nothing there may wait for one. */
export const nonInteractive: Hook = {
  name: "non-interactive-env",
  // Set in the environment, and not in the command, so that they suit any shell.
  shellEnv: {
    EDITOR: "true",
    VISUAL: "true",
    GIT_EDITOR: "true",
    GIT_SEQUENCE_EDITOR: "true",
    GIT_MERGE_AUTOEDIT: "no",
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    GH_PROMPT_DISABLED: "1",
    PAGER: "cat",
    GIT_PAGER: "cat",
    GH_PAGER: "cat",
    MANPAGER: "cat",
    AWS_PAGER: "",
    SYSTEMD_PAGER: "cat",
    PIP_NO_INPUT: "1",
    DEBIAN_FRONTEND: "noninteractive",
  },
  async beforeTool({ call: { command } }) {
    if (!command || !MENTIONS_EDITOR.test(command)) return;
    // Another shell's syntax is no reason to refuse a command.
    const { commands } = await parseShell(command).catch(() => ({ commands: [] }));
    const [editor] = commands.flatMap((line) =>
      NEEDS_NO_KEYS.test(line) ? [] : (STARTS_EDITOR.exec(line)?.[1] ?? []),
    );
    if (!editor) return;
    return {
      deny: `${editor} waits for keys, and this shell has no terminal. Use the edit tool, or a command that ends by itself.`,
    };
  },
};
