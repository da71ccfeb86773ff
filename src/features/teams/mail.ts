import type { Belay } from "../../core/belay.ts";
import type { Crew } from "./crew.ts";
import { LEAD, type Member, type Seat, type Team } from "./team.ts";

export interface Letter {
  /** A member's name, `lead` or `*`. */
  to: string;
  body: string;
  kind?: string;
  summary?: string;
  correlationId?: string;
  references?: unknown[];
}

const bytes = (text: string): number => Buffer.byteLength(text);

/** Carries a team's messages into the sessions' inboxes. */
export class Post {
  constructor(
    private readonly belay: Belay,
    private readonly crew: Crew,
  ) {}

  /** Commits a message to all its recipients or none, wakes those who are idle, and gives their names. */
  async send(seat: Seat, letter: Letter): Promise<string[]> {
    const { roster, settings } = this.crew;
    const content = contentOf(letter);
    if (bytes(content) > settings.message_payload_max_bytes) {
      throw new Error(
        `Not sent: over the limit of ${settings.message_payload_max_bytes} bytes (team_mode.message_payload_max_bytes). Put it in a file and send the path.`,
      );
    }
    await this.crew.assembled(seat.team);
    return this.belay.store.transaction(() => {
      const team = this.running(seat.team);
      if (team.messages >= settings.max_messages_per_run) {
        throw new Error(
          `Not sent: the team reached the limit of ${settings.max_messages_per_run} messages (team_mode.max_messages_per_run).`,
        );
      }
      const names = this.recipients(seat, letter.to.trim().toLowerCase().replace(/^@/, ""));
      const full = names.find((name) => this.unread(team, name) + bytes(content) > settings.recipient_unread_max_bytes);
      if (full) throw new Error(`Not sent: ${full} has too much unread mail (team_mode.recipient_unread_max_bytes).`);
      roster.changeTeam(team, { messages: team.messages + 1 });
      if (names.includes(LEAD)) this.crew.noteReport(team, seat.name);
      const text = `<message from="${seat.name}" team="${team.id}">\n${content.replace(/<(?=\s*\/?\s*message\b)/gi, "&lt;")}\n</message>`;
      for (const name of names) this.crew.tell(team, name, text);
      return names;
    });
  }

  /** How many bytes of the team's mail wait for someone. */
  unread(team: Team, name: string): number {
    return this.crew.roster.unread(team, name).reduce((sum, { text }) => sum + bytes(text), 0);
  }

  /** The team as it is now. Throws if it has ended. */
  running({ id }: Team): Team {
    const team = this.crew.roster.team(id);
    if (!team || team.ended) throw new Error(`Team ${id} has ended. ${team?.ended ?? ""}`);
    return team;
  }

  /** Throws unless the caller can give this member something to do. Only the lead tries a failed one again. */
  reachable({ team, isLead }: Seat, name: string): Member {
    const member = this.crew.roster.member(team, name);
    if (member.status === "stopped" || member.shutdown === "approved") throw new Error(`${name} has shut down.`);
    if (member.status === "failed" && !isLead) throw new Error(`${name} has failed. Write to the lead.`);
    if (member.turns >= this.crew.settings.max_member_turns)
      throw new Error(`${name} has used all its turns (team_mode.max_member_turns).`);
    return member;
  }

  /** Whether a member would act on mail that was not meant for it alone. */
  private isListening({ status, shutdown, turns }: Member): boolean {
    return (
      ["working", "idle"].includes(status) && shutdown !== "approved" && turns < this.crew.settings.max_member_turns
    );
  }

  private recipients(seat: Seat, to: string): string[] {
    if (to === seat.name) throw new Error("That is you.");
    if (to !== "*") return [to === LEAD ? LEAD : this.reachable(seat, to).name];
    if (!seat.isLead) throw new Error("Only the lead can write to everyone.");
    const members = this.crew.roster.members(seat.team).filter((member) => this.isListening(member));
    if (!members.length) throw new Error("No member is left to read it.");
    return members.map(({ name }) => name);
  }
}

function contentOf({ to, body, ...notes }: Letter): string {
  const lines = Object.entries(notes).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return [...lines, body].join("\n");
}
