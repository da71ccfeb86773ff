import { judge } from "../../core/permissions.ts";
import type { Session } from "../../core/session.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";
import { matchesWildcard } from "../../core/util/text.ts";
import type { PiHost } from "./host.ts";
import type { Seat } from "./seat.ts";

/** Whether no call to the tool could pass. */
export function isDenied(host: PiHost, session: Session, tool: string): boolean {
  return host.rulesOver(session).some((rules) => {
    const rule = rules.findLast(({ action }) => matchesWildcard(tool === "write" ? "edit" : tool, action));
    return rule?.pattern === "*" && rule.effect === "deny";
  });
}

/** Pi has no permission rules, so those of the agents are applied here. Throws if one refuses. */
export async function obeyRules(host: PiHost, { session, context }: Seat, request: PermissionRequest): Promise<void> {
  const rules = host.rulesOver(session);
  // Most agents have rules only on whom they start, and need no command parsed.
  if (request.kind !== "tool" && rules.flat().every(({ action }) => action === "task")) return;
  for (const { action, what, denied } of await judge(request, host.belay, rules)) {
    if (denied) throw new Error(`A permission rule denies ${action} ${what}.`);
    if (await context.ui.confirm(action, what, { signal: context.signal })) continue;
    host.belay.gate.refused(session);
    throw new Error(`Permission for ${action} ${what} was refused.`);
  }
}
