import type { Belay } from "../../core/belay.ts";
import type { Hook, PermissionRule } from "../../core/feature.ts";
import { judge, requestsOf } from "../../core/permissions.ts";
import type { Project } from "../../core/project.ts";
import type { Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";

/** What the two sides of a hand-off know of each other, by the task's id. */
export interface Terms {
  /** Each list must allow what the worker does. */
  rules: PermissionRule[][];
  /** The worker's session in its own host, once it has one. */
  sessionId?: string;
}

export const termsOf = (project: Project): Records<Terms> => project.store.records("hand-off", { passing: true });

/** The session whose inbox a child reads. For a worker, that is the one in its own host as soon as it has one. */
export const mailboxOf = (project: Project, childId: string): string =>
  termsOf(project).get(childId)?.sessionId ?? childId;

/** Holds a worker to the rules of the agent that it works for. Nobody is there to ask, so `ask` refuses too. */
export function keepTerms(belay: Belay, id: string): Hook {
  function terms(): Terms {
    const found = termsOf(belay).get(id);
    if (!found) throw new Error("The rules for this task are missing.");
    return found;
  }

  async function guard(requests: PermissionRequest[]): Promise<{ deny?: string }> {
    const [first] = (await Promise.all(requests.map((request) => judge(request, belay, terms().rules)))).flat();
    return { deny: first && `The rules of the agent that you work for do not allow ${first.action} ${first.what}.` };
  }

  function takeOver({ root }: Session): void {
    belay.store.transaction(() => {
      termsOf(belay).put(id, "", { ...terms(), sessionId: root.id });
      for (const { id: mailId, source, text, wake } of belay.inbox.waiting(id)) {
        belay.inbox.post(root.id, { source, text, wake });
        belay.inbox.withdraw(mailId);
      }
    });
  }

  return {
    name: "hand-off-terms",
    prompt: ({ session }) => takeOver(session),
    beforeTool: ({ call }) => guard(requestsOf(call)),
    permit: ({ request }) => guard([request]),
  };
}
