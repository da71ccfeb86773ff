import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesWildcard } from "../../core/util/text.ts";
import { stricterOf } from "./child-rules.ts";

const EFFECTS = ["allow", "ask", "deny"];
const PATTERNS = ["*", "git *", "git push*", "* --force*", "*.env", "*.env.*", "src/*", "src/a.env"];
const RESOURCES = ["git log", "git push", "git push --force", "rm --force", "a.env", "src/a.env", "src/b.env.x", "x"];
const REQUESTS = ["bash", "edit", "mcp_a"].flatMap((action) => RESOURCES.map((resource) => [action, resource]));

const rules = (...lines) =>
  lines.map((line) => line.split("|")).map(([action, resource, effect]) => ({ action, resource, effect }));

const strictness = (list, [action, resource]) =>
  EFFECTS.indexOf(
    list.findLast((rule) => matchesWildcard(action, rule.action) && matchesWildcard(resource, rule.resource))?.effect ??
      "ask",
  );

test("a child's rules are never looser than its own or its parent's", () => {
  const list = fc.array(
    fc.record({
      action: fc.constantFrom("*", "bash", "edit", "mcp_*"),
      resource: fc.constantFrom(...PATTERNS),
      effect: fc.constantFrom(...EFFECTS),
    }),
  );
  const neverLooser = fc.property(list, list, (parent, child) => {
    const both = stricterOf(parent, child);
    return REQUESTS.every(
      (asked) => strictness(both, asked) >= Math.max(strictness(parent, asked), strictness(child, asked)),
    );
  });
  fc.assert(neverLooser, { seed: 1, numRuns: 500 });
});

test("exceptions on either side survive", () => {
  const shared = ["*|*|allow", "bash|*|ask", "bash|git *|allow", "bash|* --force*|deny"];
  const parent = rules(...shared, "edit|*|deny", "edit|src/*|allow");
  const child = rules(...shared, "mcp_*|*|deny");
  const both = stricterOf(parent, child);
  for (const asked of REQUESTS) {
    expect(strictness(both, asked), asked.join(" ")).toBe(
      Math.max(strictness(parent, asked), strictness(child, asked)),
    );
  }
});
