import { homedir } from "node:os";
import { join } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { PermissionRule } from "../../core/feature.ts";
import type { Capabilities } from "../../core/host.ts";
import type { Session } from "../../core/session.ts";
import { inOwnTerms, type Rule, stricterOf, withWorktree } from "./child-rules.ts";

export const sharedCapabilities = (): Omit<Capabilities, "todoTool" | "goalCommand" | "fileArgument"> => ({
  wake: true,
  act: true,
  children: true,
  fileTools: true,
  editsByPatch: ({ id }) => id.includes("gpt-") && !id.includes("gpt-4") && !id.includes("oss"),
  // The host keeps output that it cuts here, and its default rules let every agent read it.
  outputFolder: join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", "tool-output"),
});

/** What both versions do alike: sessions form trees, and each is under its agent's rules and then its own. */
export abstract class OpenCodeHost {
  protected abstract lookUp(sessionId: string): Promise<{ parentId?: string; rules: Rule[] }>;
  protected abstract agentRules(session: Session): Promise<Rule[]>;
  /** How rules name the folder, in this worktree, from which their paths count. */
  protected abstract prefixIn(worktree: string): string;

  /** The session with this id, in its place in the tree. */
  async meet(belay: Belay, id: string): Promise<Session> {
    const known = belay.sessions.get(id);
    if (known) return known;
    const { parentId } = await this.lookUp(id);
    return belay.session(id, parentId ? await this.meet(belay, parentId) : undefined);
  }

  async rulesOf(session: Session): Promise<PermissionRule[][]> {
    return [inOwnTerms(await this.sessionRules(session))];
  }

  protected async childRules(child: Session): Promise<Rule[]> {
    const [inherited, own] = await Promise.all([this.sessionRules(child.parent ?? child), this.agentRules(child)]);
    const rules = stricterOf(inherited, own);
    return child.tree ? withWorktree(rules, child.tree.root, this.prefixIn(child.tree.root)) : rules;
  }

  private async sessionRules(session: Session): Promise<Rule[]> {
    const [agentRules, { rules }] = await Promise.all([this.agentRules(session), this.lookUp(session.id)]);
    return [...agentRules, ...rules];
  }
}
