import type { Crew } from "./crew.ts";
import { LEAD, type Member, type Seat } from "./team.ts";

interface Letter {
  /** A member's name, `lead` or `*`. */
  to: string;
  body: string;
  /** Such as a summary. Each becomes a line above the body. */
  [note: string]: unknown;
}

/** Commits a message to all its recipients or none, wakes those who are idle, and gives their names. */
export async function send(crew: Crew, seat: Seat, { to, body, ...notes }: Letter): Promise<string[]> {
  const { roster, settings } = crew;
  const overLimit = (what: string, key: keyof typeof settings): Error =>
    new Error(`Not sent: ${what} (team_mode.${key}).`);
  const content = [...Object.entries(notes).map(([key, value]) => `${key}: ${JSON.stringify(value)}`), body].join("\n");
  const size = Buffer.byteLength(content);
  if (size > settings.message_payload_max_bytes) {
    throw new Error(
      `Not sent: over the limit of ${settings.message_payload_max_bytes} bytes (team_mode.message_payload_max_bytes). Put it in a file and send the path.`,
    );
  }
  await crew.assembled(seat.team);
  return crew.belay.store.transaction(() => {
    const team = roster.running(seat.team);
    if (team.messages >= settings.max_messages_per_run)
      throw overLimit(
        `the team reached the limit of ${settings.max_messages_per_run} messages`,
        "max_messages_per_run",
      );
    const names = recipients(crew, seat, to.trim().toLowerCase().replace(/^@/, ""));
    const full = names.find((name) => roster.unreadBytes(team, name) + size > settings.recipient_unread_max_bytes);
    if (full) throw overLimit(`${full} has too much unread mail`, "recipient_unread_max_bytes");
    roster.changeTeam(team, { messages: team.messages + 1 });
    if (names.includes(LEAD)) crew.noteReport(team, seat.name);
    const text = `<message from="${seat.name}" team="${team.id}">\n${content.replace(/<(?=\s*\/?\s*message\b)/gi, "&lt;")}\n</message>`;
    for (const name of names) crew.tell(team, name, text);
    return names;
  });
}

/** Throws unless the caller can give this member something to do. Only the lead tries a failed one again. */
export function reachable(crew: Crew, { team, isLead }: Seat, name: string): Member {
  const member = crew.roster.member(team, name);
  const reason = whyUnreachable(crew, member, { retrying: isLead });
  if (reason) throw new Error(`${name} ${reason}.`);
  return member;
}

function whyUnreachable({ settings }: Crew, member: Member, { retrying = false } = {}): string | undefined {
  if (member.status === "stopped" || member.shutdown === "approved") return "has shut down";
  if (member.status === "failed" && !retrying) return "has failed. Write to the lead";
  return member.turns >= settings.max_member_turns ? "has used all its turns (team_mode.max_member_turns)" : undefined;
}

function recipients(crew: Crew, seat: Seat, to: string): string[] {
  if (to === seat.name) throw new Error("That is you.");
  if (to !== "*") return [to === LEAD ? LEAD : reachable(crew, seat, to).name];
  if (!seat.isLead) throw new Error("Only the lead can write to everyone.");
  const members = crew.roster.members(seat.team).filter((member) => !whyUnreachable(crew, member));
  if (!members.length) throw new Error("No member is left to read it.");
  return members.map(({ name }) => name);
}
