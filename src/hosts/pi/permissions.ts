import type { PermissionRule } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { matchesWildcard } from "../../core/text.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";
import { asksFor, slashed } from "../opencode/permissions.ts";
import type { PiHost } from "./host.ts";
import type { Seat } from "./seat.ts";

/** The rules of the session's agent, and of each agent above it. */
const rulesOver = ({ team }: PiHost, session: Session): PermissionRule[][] =>
  session.lineage.map(({ agent }) => team.find(({ name }) => name === agent)?.permissions ?? []);

/** Whether no call to the tool could pass. */
export function isDenied(host: PiHost, session: Session, tool: string): boolean {
  return rulesOver(host, session).some((rules) => {
    const rule = rules.findLast(({ action }) => matchesWildcard(tool === "write" ? "edit" : tool, action));
    return rule?.pattern === "*" && rule.effect === "deny";
  });
}

export const effectsOn = (host: PiHost, session: Session, action: string, resource: string): (string | undefined)[] =>
  rulesOver(host, session).map(
    (rules) =>
      rules.findLast((rule) => matchesWildcard(action, rule.action) && matchesWildcard(resource, rule.pattern))?.effect,
  );

/** Pi has no permission rules, so those of the agents are applied here, in OpenCode's terms. Throws if one refuses. */
export async function obeyRules(host: PiHost, { session, context }: Seat, request: PermissionRequest): Promise<void> {
  const { belay } = host;
  if (
    !rulesOver(host, session)
      .flat()
      .some(({ action }) => action !== "task" || request.kind === "tool")
  )
    return;
  const dialect = { shellAction: "bash", resource: (path: string) => slashed(belay.root, path) };
  for (const { action, resources } of await asksFor(request, belay, dialect)) {
    const effects = resources.flatMap((resource) => effectsOn(host, session, action, resource));
    const what = resources.join(", ");
    if (effects.includes("deny")) throw new Error(`A permission rule denies ${action} ${what}.`);
    if (!effects.includes("ask") || (await context.ui.confirm(action, what, { signal: context.signal }))) continue;
    belay.gate.refused(session);
    throw new Error(`Permission for ${action} ${what} was refused.`);
  }
}
