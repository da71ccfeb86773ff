import { posix } from "node:path";
import type { PermissionRule } from "../../core/feature.ts";
import { matchesWildcard } from "../../core/util/text.ts";

export const STRICTNESS = ["allow", "ask", "deny"] as const;

/** A permission rule. In a list of them, the last that matches decides. */
export interface Rule {
  action: string;
  resource: string;
  effect: (typeof STRICTNESS)[number];
}

const UNMATCHED: Rule = { action: "*", resource: "*", effect: "ask" };

/** The actions that OpenCode 2 has renamed. Belay keeps the names of OpenCode 1. */
const HOST_ACTIONS: Record<string, string> = { bash: "shell", task: "subagent" };
const OWN_ACTIONS: Record<string, string> = { shell: "bash", subagent: "task" };

export const inHostTerms = (rules: PermissionRule[] = []): Rule[] =>
  rules.map(({ action, pattern, effect }) => ({ action: HOST_ACTIONS[action] ?? action, resource: pattern, effect }));

export const inOwnTerms = (rules: Rule[]): PermissionRule[] =>
  [UNMATCHED, ...rules].map(({ action, resource, effect }) => ({
    action: OWN_ACTIONS[action] ?? action,
    pattern: resource,
    effect,
  }));

/** Rules that give, for any request, the stricter of the answers of two lists. */
export function stricterOf(parent: Rule[], child: Rule[]): Rule[] {
  const outer = live([UNMATCHED, ...parent]);
  const inner = live([UNMATCHED, ...child]);
  return live(outer.flatMap((rule, index) => tighten(rule, inner, outer.slice(index + 1))));
}

/**
 * Makes a worktree count as the project: it is no outside folder, and each rule on a path has a twin for that path there.
 * `prefix` is how rules name the folder in the worktree from which their paths count.
 */
export function withWorktree(rules: Rule[], folder: string, prefix: string): Rule[] {
  const twinned = rules.flatMap((rule) => {
    const isOnPath =
      ["read", "edit"].some((action) => matchesWildcard(action, rule.action)) && !rule.resource.startsWith("*");
    return isOnPath ? [rule, { ...rule, resource: posix.join(prefix, rule.resource) }] : rule;
  });
  return [...twinned, { action: "external_directory", resource: posix.join(folder, "*"), effect: "allow" }];
}

/** One rule of the parent's, followed by what the child's rules say within it. */
function tighten(rule: Rule, inner: Rule[], later: Rule[]): Rule[] {
  if (rule.effect === "deny") return [rule];
  const relevant = inner
    .slice(inner.findLastIndex((other) => covers(other, rule)))
    .filter((other) => covers(other, rule) || (overlaps(other, rule) && !later.some((next) => covers(next, other))));
  const parts: Rule[] = [];
  for (const other of relevant) {
    const action = narrower(rule.action, other.action);
    const resource = narrower(rule.resource, other.resource);
    const effect = strictest([rule, other]);
    if (action && resource) parts.push({ action, resource, effect });
    // No pattern describes what the two share, so the whole rule takes the stricter answer.
    else if (effect !== rule.effect) return [{ ...rule, effect: strictest([rule, ...relevant]) }];
  }
  return parts;
}

const live = (rules: Rule[]): Rule[] =>
  rules.filter((rule, index) => !rules.slice(index + 1).some((later) => covers(later, rule)));

const strictest = (rules: Rule[]): Rule["effect"] =>
  STRICTNESS.findLast((effect) => rules.some((rule) => rule.effect === effect)) ?? "deny";

const covers = (wide: Rule, narrow: Rule): boolean =>
  includes(wide.action, narrow.action) && includes(wide.resource, narrow.resource);

const overlaps = (a: Rule, b: Rule): boolean => mayShare(a.action, b.action) && mayShare(a.resource, b.resource);

const narrower = (a: string, b: string): string | undefined => (includes(a, b) ? b : includes(b, a) ? a : undefined);

/** Whether all text that matches `narrow` matches `wide`. A `?` cannot stand for a `*`. */
const includes = (wide: string, narrow: string): boolean =>
  wide === "*" || wide === narrow || (!(wide.includes("?") && narrow.includes("*")) && matchesWildcard(narrow, wide));

/** False only if no text can match both patterns. */
function mayShare(a: string, b: string): boolean {
  if (narrower(a, b)) return true;
  const [first, second] = [a, b].map((pattern) => pattern.split(/ \*$|[*?]/)) as [string[], string[]];
  if (first.length === 1 || second.length === 1) return false;
  const [startA = "", startB = "", endA = "", endB = ""] = [first[0], second[0], first.at(-1), second.at(-1)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}
