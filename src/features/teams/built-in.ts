import { fill } from "../../core/util/text.ts";
import critic from "./prompts/critic.md";
import reproducer from "./prompts/reproducer.md";
import reviewer from "./prompts/reviewer.md";
import type { MemberSpec } from "./spec.ts";

const advisers = (prompt: string, angles: Record<string, string>): MemberSpec[] =>
  Object.entries(angles).map(([name, angle]) => ({ name, subagent_type: "oracle", prompt: fill(prompt, { angle }) }));

export const BUILT_IN = {
  hyperplan: {
    members: advisers(critic, {
      minimalist: "scope. What can be cut, reused or put off? Is there a plainer way to the same end?",
      "fact-checker": "assumptions. Check each claim about the code, its libraries and its data against the source.",
      breaker: "failure. Find the inputs, races, partial failures and attacks that it does not survive.",
      maintainer: "design. What will it couple, duplicate or break for callers, and how is it rolled out and undone?",
      tester: "proof. Does it solve the user's real problem, and which check would fail if a step were done wrong?",
    }),
  },
  "security-research": {
    members: [
      ...advisers(reviewer, {
        inputs: "untrusted input that reaches a query, shell, template, parser, path or outgoing request",
        access: "identity, sessions, permissions, tenant boundaries and races in business rules",
        supply: "secrets, cryptography, defaults, dependencies, install scripts and CI",
      }),
      ...["prover-1", "prover-2"].map((name) => ({ name, category: "unspecified-high", prompt: fill(reproducer) })),
    ],
  },
};
