import type { Belay } from "../../core/belay.ts";
import type { StoredMail } from "../../core/gate/inbox.ts";
import type { Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import type { Owner } from "../../core/system/owner.ts";
import { type Actor, Board } from "../task-list/index.ts";
import type { Assignment } from "../tasks/index.ts";
import { mailboxOf } from "../workers/index.ts";

export const LEAD = "lead";

export interface Team {
  id: string;
  name: string;
  leadId: string;
  messages: number;
  deadline: number;
  /** The process that runs it, and when that was last known to be so. */
  owner: Owner;
  activeAt: number;
  /** Why it can do no more. */
  ended?: string;
}

export interface Member {
  name: string;
  assignment: Assignment;
  worktree: boolean;
  /** The other host that it works in, if any. There it has no team tools. */
  host?: string;
  /** Its first message. */
  brief: string;
  sessionId?: string;
  status: "working" | "idle" | "failed" | "stopped";
  shutdown?: "requested" | "approved";
  turns: number;
}

/** A caller's place in a team. */
export interface Seat extends Actor {
  team: Team;
}

/** Teams and their members, as the store has them. */
export class Roster {
  private readonly teams: Records<Team>;
  private readonly records: Records<Member>;

  constructor(private readonly belay: Belay) {
    this.teams = belay.store.records("team");
    this.records = belay.store.records("team-member");
  }

  team(id: string): Team | undefined {
    return this.teams.get(id);
  }

  /** The team as it is now. Throws if it has ended. */
  running({ id }: Team): Team {
    const team = this.team(id);
    if (!team || team.ended) throw new Error(`Team ${id} has ended. ${team?.ended ?? ""}`);
    return team;
  }

  ledBy(session: Session): Team[] {
    return this.teams.list(session.id);
  }

  members(team: Team): Member[] {
    return this.records.list(team.id);
  }

  member(team: Team, name: string): Member {
    const member = this.records.get(`${team.id}/${name.toLowerCase()}`);
    if (member) return member;
    const names = this.members(team).map((each) => each.name);
    throw new Error(`There is no member "${name}". The members are ${names.join(", ")}.`);
  }

  /** The team that a session is a member of, with its record. */
  membership(session: Session): { team: Team; member: Member } | undefined {
    for (const team of session.parent ? this.ledBy(session.parent) : []) {
      const member = this.members(team).find(({ sessionId }) => sessionId === session.id);
      if (member) return { team, member };
    }
    return undefined;
  }

  /** Who is calling follows from the session alone, so nobody can act as another. */
  seat(session: Session, teamId: string): Seat {
    const team = this.team(teamId);
    if (team?.leadId === session.id) return { team, name: LEAD, isLead: true };
    const own = this.membership(session);
    if (own?.team.id === teamId)
      return { team: own.team, name: own.member.name, isLead: false, inWorktree: own.member.worktree };
    const known = (own ? [own.team] : this.ledBy(session)).map(({ id }) => id);
    throw new Error(`You are in no team "${teamId}". Yours: ${known.join(", ") || "none"}.`);
  }

  board(team: Team): Board {
    return new Board(this.belay, `team:${team.id}`);
  }

  /** Puts mail into the inbox of the lead or of a member. */
  post(team: Team, name: string, text: string, wake?: "quiet"): void {
    this.belay.store.transaction(() => {
      const mailbox = this.mailbox(team, name);
      if (!mailbox) throw new Error(`${name} could not be started.`);
      this.belay.inbox.post(mailbox, { source: sourceOf(team), text, wake });
    });
  }

  /** The team's mail that waits for the lead or a member. */
  unread(team: Team, name: string): StoredMail[] {
    return this.belay.inbox.waiting(this.mailbox(team, name) ?? "").filter(({ source }) => source === sourceOf(team));
  }

  unreadBytes(team: Team, name: string): number {
    return this.unread(team, name).reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  }

  add(team: Team, members: Member[]): void {
    this.belay.store.transaction(() => {
      this.teams.put(team.id, team.leadId, team);
      for (const member of members) this.records.put(`${team.id}/${member.name}`, team.id, member);
    });
  }

  changeTeam({ id }: Team, change: Partial<Team>): void {
    const team = this.team(id);
    if (team) this.teams.put(id, team.leadId, { ...team, ...change, activeAt: Date.now() });
  }

  changeMember(team: Team, name: string, change: Partial<Member>): void {
    const key = `${team.id}/${name}`;
    const member = this.records.get(key);
    if (member) this.records.put(key, team.id, { ...member, ...change });
  }

  countTurn(team: Team, { name, turns }: Member): void {
    this.belay.store.transaction(() => {
      this.changeMember(team, name, { turns: turns + 1 });
      this.changeTeam(team, { activeAt: Date.now() });
    });
  }

  remove(team: Team): void {
    this.belay.store.transaction(() => {
      for (const { name } of this.members(team)) {
        this.belay.inbox.withdraw(...this.unread(team, name).map(({ id }) => id));
        this.records.delete(`${team.id}/${name}`);
      }
      this.board(team).clear();
      this.teams.delete(team.id);
    });
  }

  private mailbox(team: Team, name: string): string | undefined {
    if (name === LEAD) return team.leadId;
    const { sessionId, host } = this.member(team, name);
    return sessionId && host ? mailboxOf(this.belay, sessionId) : sessionId;
  }
}

const sourceOf = ({ name }: Team): string => `team ${name}`;
