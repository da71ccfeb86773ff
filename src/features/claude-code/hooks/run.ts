import * as z from "zod";
import type { Json } from "../../../core/config/jsonc.ts";
import { runProgram } from "../../../core/system/processes.ts";
import { shellWords } from "../../../core/system/windows.ts";
import { parseOrKeep } from "../../../core/tools/open-arguments.ts";
import { clip, messageOf } from "../../../core/util/text.ts";
import { withVariables } from "../plugins.ts";
import type { Handler } from "./definitions.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;
const SESSION_END_TIMEOUT_SECONDS = 2;
const MAX_TIMEOUT_SECONDS = 86_400;
const MAX_TEXT_CHARACTERS = 20_000;
const EXIT_BLOCK = 2;

/** What one handler said. */
export interface Answer {
  /** Why the prompt, call or stop is refused. */
  block?: string;
  /** Why all work should end. */
  halt?: string;
  context?: string;
  updatedInput?: Json;
  /** For the user. */
  notice?: string;
  /** The handler failed, which blocks nothing. */
  failure?: string;
}

// A field of the wrong type must not void a denial beside it.
const text = z.string().optional().catch(undefined);
const printed = z.object({
  continue: z.boolean().optional().catch(undefined),
  stopReason: text,
  systemMessage: text,
  decision: text,
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: text,
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.record(z.string(), z.unknown()).optional().catch(undefined),
    })
    .catch({}),
});

const bounded = (said = ""): string =>
  said.length > MAX_TEXT_CHARACTERS ? `${said.slice(0, MAX_TEXT_CHARACTERS)}\n[Cut.]` : said.trim();

export async function runHandler(handler: Handler, payload: Json, cwd: string, signal?: AbortSignal): Promise<Answer> {
  const { event, command, args, env, file } = handler;
  const name = `The ${event} hook "${clip(command, 80)}" in ${file}`;
  const seconds = handler.timeout ?? (event === "SessionEnd" ? SESSION_END_TIMEOUT_SECONDS : DEFAULT_TIMEOUT_SECONDS);
  try {
    const [program = "", ...words] = args
      ? [command, ...args].map((word) => withVariables(word, env))
      : shellWords(command);
    const { exitCode, timedOut, stdout, stderr } = await runProgram(program, words, {
      cwd,
      env: { ...process.env, ...env },
      input: `${JSON.stringify(payload)}\n`,
      timeoutMs: Math.min(seconds, MAX_TIMEOUT_SECONDS) * 1000,
      signal,
    });
    if (timedOut) return { failure: `${name} was stopped after ${seconds} s.` };
    if (exitCode === EXIT_BLOCK) return { block: bounded(stderr) || `${name} refused it.` };
    if (exitCode !== 0) return { failure: `${name} failed with exit ${exitCode}. ${clip(stderr, 200)}` };
    return interpret(handler, stdout, name);
  } catch (error) {
    if (signal?.aborted) return { block: "Interrupted." };
    return { failure: `${name} did not run: ${messageOf(error)}` };
  }
}

function interpret({ event }: Handler, stdout: string, name: string): Answer {
  const answer = printed.safeParse(parseOrKeep(stdout)).data;
  if (!answer) return event === "SessionStart" || event === "UserPromptSubmit" ? { context: bounded(stdout) } : {};
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } = answer.hookSpecificOutput;
  const reason = bounded(permissionDecisionReason ?? answer.reason) || `${name} refused it.`;
  const isRefused = permissionDecision === "deny" || answer.decision === "block";
  // A hook cannot open the host's permission prompt, and its "allow" skips none.
  const asks =
    permissionDecision === "ask" ? `A hook wants the user to approve this, so leave it to them: ${reason}` : undefined;
  return {
    block: isRefused ? reason : asks,
    halt: answer.continue === false ? bounded(answer.stopReason) || `${name} stopped the work.` : undefined,
    context: bounded(additionalContext),
    updatedInput,
    notice: bounded(answer.systemMessage),
  };
}
