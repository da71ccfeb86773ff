import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import type { Owner } from "../../core/system/owner.ts";
import { Board } from "../task-list/index.ts";
import type { Assignment } from "../tasks/index.ts";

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
  /** Its first message. */
  brief: string;
  sessionId?: string;
  status: "working" | "idle" | "failed" | "stopped";
  shutdown?: "requested" | "approved";
  turns: number;
}

/** A caller's place in a team. */
export interface Seat {
  team: Team;
  name: string;
  isLead: boolean;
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
    if (own?.team.id === teamId) return { team: own.team, name: own.member.name, isLead: false };
    const known = (own ? [own.team] : this.ledBy(session)).map(({ id }) => id);
    throw new Error(`You are in no team "${teamId}". Yours: ${known.join(", ") || "none"}.`);
  }

  board(team: Team): Board {
    return new Board(this.belay, `team:${team.id}`);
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

  remove(team: Team): void {
    this.belay.store.transaction(() => {
      for (const { name, sessionId = "" } of this.members(team)) {
        for (const { id } of this.belay.inbox.waiting(sessionId)) this.belay.inbox.withdraw(id);
        this.records.delete(`${team.id}/${name}`);
      }
      this.board(team).clear();
      this.teams.delete(team.id);
    });
  }
}
