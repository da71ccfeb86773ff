import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Project } from "../../core/project.ts";
import { checkConfined } from "../../core/prompts/prompt-files.ts";
import { scriptFingerprints } from "../../core/prompts/scripts.ts";
import type { Session } from "../../core/session.ts";
import { readText } from "../../core/system/files.ts";
import { contains, expandHome } from "../../core/system/paths.ts";
import { runProgram } from "../../core/system/processes.ts";
import { shellProgram } from "../../core/system/windows.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import type { Trustable } from "../../core/trust.ts";
import { messageOf } from "../../core/util/text.ts";
import { withVariables } from "../claude-code/index.ts";
import { type Skill, variablesOf } from "./skill.ts";

const SHELL = /(?<=^|\s)!`([^`\n]+)`|^```!\n([^`]+)\n```$/gm;
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d)(?![\w]|[.,]\d)/g;
const EITHER = new RegExp(`${SHELL.source}|${PLACEHOLDER.source}`, "gm");
const MENTION = /(?<=^|[\s(])@([^\s`'",;()]*[^\s`'",;().:!?])/gm;
const SHELL_LIMIT_MS = 120_000;
const MAX_ATTACHED_BYTES = 100_000;

/** Who asked for the skill. A model's request passes the host's permission rules. */
type Asker = { session: Session } & Partial<Pick<ToolContext, "permit" | "signal">>;

/** The shell commands in a repository's skill, if it has any. */
export function trustableOf({ root, directory }: Project, skill: Skill): Trustable | undefined {
  const commands = [...skill.body.matchAll(SHELL)].map(([, inline, fenced]) => inline ?? fenced ?? "");
  if (!skill.fromRepository || !commands.length) return undefined;
  const scripts = scriptFingerprints(root, [root, directory, skill.folder ?? root], commands);
  return { kind: "shell commands", file: skill.file ?? root, content: [...commands, ...scripts].join("\n") };
}

/** A skill's instructions with arguments, shell output and mentioned files. Nothing put in is expanded again. */
export async function expand(belay: Belay, skill: Skill, typed: string, asker: Asker): Promise<string> {
  const args = typed.trim();
  const words = [...args.matchAll(/"([^"]*)"|(?<!\S)'([^']*)'|(\S+)/g)].map((match) => match.slice(1).join(""));
  const variables = { ...variablesOf(belay, skill), CLAUDE_SESSION_ID: asker.session.id };
  // Claude Code counts arguments from $0. OpenCode counts from $1, and its last placeholder takes the rest.
  const first = skill.kind.startsWith(".claude") ? 0 : 1;
  const last = Math.max(...[...skill.body.matchAll(PLACEHOLDER)].map((match) => Number(match[2] ?? 0)));
  let usesArguments = false;

  function argument(slot: string, index?: string, position?: string): string {
    const at = index ? Number(index) : Number(position) - first;
    // In a skill, `$1` is more often part of a script or a price.
    if (position && (at < 0 || (!skill.isCommand && (first === 1 || at >= words.length)))) return slot;
    usesArguments = true;
    if (!index && !position) return args;
    return first === 1 && Number(position) === last ? words.slice(at).join(" ") : (words[at] ?? "");
  }

  async function output(command: string): Promise<string> {
    const trustable = trustableOf(belay, skill);
    if (trustable && !belay.trust.allows(trustable)) {
      const notice = `The shell commands in ${trustable.file} do not run until you approve them with \`belay trust\`.`;
      belay.warn(notice, asker.session);
      return `[Not run, as the user has not trusted this repository: ${command}]`;
    }
    // Arguments and paths reach the shell as parameters, never as part of the script.
    const script = command.replace(/\$ARGUMENTS\[(\d+)\]/g, (_, index) => `\${${Number(index) + first}}`);
    const parameters = first ? ["bash", ...words] : [words[0] ?? "", ...words.slice(1)];
    // The host's rules cannot judge a command whose words the model supplies out of their sight.
    if (asker.permit && args && /\$\{?(ARGUMENTS|[\d@*])/.test(script)) return `[Not run. Run it yourself: ${command}]`;
    await asker.permit?.({ kind: "shell", command: withVariables(script, variables) });
    const result = await runProgram(shellProgram("bash"), ["--norc", "-c", script, ...parameters], {
      cwd: belay.directory,
      env: { ...process.env, ...variables, ARGUMENTS: args },
      timeoutMs: SHELL_LIMIT_MS,
      signal: asker.signal,
    });
    const failure =
      result.exitCode === 0 ? "" : `\n[${result.timedOut ? "Timed out" : `Exit ${result.exitCode}`}: ${command}]`;
    return result.output.trimEnd() + failure;
  }

  const pieces: string[] = [];
  let done = 0;
  for (const { 0: slot, 1: inline, 2: fenced, 3: index, 4: position, index: at } of skill.body.matchAll(EITHER)) {
    const command = inline ?? fenced;
    pieces.push(withVariables(skill.body.slice(done, at), variables));
    pieces.push(command ? await output(command) : argument(slot, index, position));
    done = at + slot.length;
  }
  pieces.push(withVariables(skill.body.slice(done), variables));
  if (args && !usesArguments) pieces.push(`\n\nARGUMENTS: ${args}`);
  const mentioned = [...skill.body.matchAll(MENTION)].map(([, path = ""]) => withVariables(path, variables));
  if (skill.isCommand) pieces.push(...(await attachments(belay, skill, mentioned, asker)));
  return pieces.join("");
}

/** The text files that a command names with `@`. Others are left for the model to open. */
async function attachments(belay: Belay, skill: Skill, mentioned: string[], asker: Asker): Promise<string[]> {
  const attached: string[] = [];
  for (const name of new Set(mentioned)) {
    const path = resolve(belay.directory, expandHome(name));
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile() || stats.size > MAX_ATTACHED_BYTES) continue;
      if (skill.fromRepository || contains(belay.root, path)) checkConfined(belay.root, path);
    } catch (error) {
      belay.warn(`${skill.file} names @${name}, which is not attached: ${messageOf(error)}.`, asker.session);
      continue;
    }
    await asker.permit?.({ kind: "read", path });
    const text = readText(path) ?? "";
    if (!text.includes("\0")) attached.push(`\n\n<file path="${name}">\n${text.trimEnd()}\n</file>`);
  }
  return attached;
}
