import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { log } from "../../core/system/log.ts";
import { isAlive, thisProcess } from "../../core/system/owner.ts";
import { messageOf } from "../../core/util/text.ts";
import { type Item, isOpen as isOpenItem } from "../task-list/index.ts";
import { isOpen, page, type Supervisor, supervisorOf, type Task } from "../tasks/index.ts";
import type { TeamSettings } from "./settings.ts";
import { LEAD, type Member, Roster, type Team } from "./team.ts";

/** A member's unbroken stretch of work in this process. */
interface Shift {
  /** Resolves once the member has a session, or has failed to get one. */
  started: Promise<unknown>;
  /** Whether the lead has had mail from it since its last prompt. */
  reported: boolean;
}

type Ending = Pick<Task, "status" | "reason" | "reply" | "merge">;

const NEW_MAIL = "You have mail.";
const RESTARTED = "Your work was cut off. Check how far your last step got, then carry on.";

/** Runs members through the supervisor: each prompt is a task, and mail for an idle member starts the next. */
export class Crew {
  readonly roster: Roster;
  private readonly supervisor: Supervisor;
  private readonly shifts = new Map<string, Shift>();
  private readonly clocks = new Map<string, NodeJS.Timeout>();
  /** The teams whose lead is to be woken once nobody works. */
  private readonly awaited = new Set<string>();

  constructor(
    readonly belay: Belay,
    readonly settings: TeamSettings,
  ) {
    this.roster = new Roster(belay);
    this.supervisor = supervisorOf(belay);
  }

  /** Sets a member to work, unless it is working. */
  wake(team: Team, member: Member, prompt = NEW_MAIL): void {
    const key = `${team.id}/${member.name}`;
    const lead = this.belay.session(team.leadId);
    if (this.shifts.has(key)) return;
    this.roster.changeMember(team, member.name, { status: "working" });
    // It is taken up at the lead's next prompt.
    if (this.belay.gate.isHalted(lead)) return;
    const release = this.belay.gate.hold(lead);
    const started = this.launch(lead, team, member, prompt);
    const shift = { started: started.catch(() => {}), reported: false };
    this.shifts.set(key, shift);
    started
      .then((id) => this.supervisor.wait(id))
      .catch((error): Ending => ({ status: "failed", reason: messageOf(error), reply: "" }))
      .then((ending) => {
        this.shifts.delete(key);
        this.belay.store.transaction(() => this.finish(team.id, member.name, ending, shift));
        this.wakeIfWanted(team.id, member.name, ending);
        this.tellIfAllRest(team);
      })
      .catch((error) => log(`Cannot record the end of ${member.name}'s turn`, error))
      .finally(release);
  }

  /** Posts to the lead or a member, whatever the limits on mail, and wakes it. */
  tell(team: Team, name: string, text: string): void {
    // The gate would wake a member outside the supervisor, and so outside the limits.
    this.roster.post(team, name, text, name === LEAD ? undefined : "quiet");
    if (name !== LEAD) this.wake(team, this.roster.member(team, name));
  }

  /** Wakes the owners of those of these tasks that can be begun, except `changer`, who knows. */
  offer(team: Team, items: Item[], changer: string): void {
    const board = this.roster.board(team);
    for (const item of items) {
      const { owner } = item;
      if (!owner || owner === changer || !isOpenItem(item) || board.blockers(item).length) continue;
      const member = owner === LEAD ? undefined : this.roster.member(team, owner);
      if (member && (member.status === "stopped" || !member.sessionId)) continue;
      this.tell(team, owner, `This task is yours and ready. team_task_get shows it.\n${board.describe([item])}`);
    }
  }

  /** Resolves once every member that is being started can be sent mail. */
  async assembled(team: Team): Promise<void> {
    await Promise.all(this.shiftsOf(team).map(({ started }) => started));
  }

  noteReport(team: Team, name: string): void {
    const shift = this.shifts.get(`${team.id}/${name}`);
    if (shift) shift.reported = true;
  }

  wakeLeadAtRest(team: Team): void {
    this.awaited.add(team.id);
  }

  /** Takes up the members that a crash or a halt left waiting. The time without a host does not count against it. */
  recover(team: Team): string[] {
    if (team.ended) return [];
    const downtime = isAlive(team.owner) ? 0 : Date.now() - team.activeAt;
    this.roster.changeTeam(team, { owner: thisProcess(), deadline: team.deadline + downtime });
    this.startClock({ ...team, deadline: team.deadline + downtime });
    const cutOff = this.roster.members(team).filter((member) => {
      const task = this.supervisor.get(member.sessionId ?? "");
      return member.status === "working" && !this.shifts.has(`${team.id}/${member.name}`) && !(task && isOpen(task));
    });
    for (const member of cutOff) this.wake(team, member, RESTARTED);
    return cutOff.map(({ name }) => name);
  }

  startClock(team: Team): void {
    const reason = `It reached the limit of ${this.settings.max_wall_clock_minutes} minutes (team_mode.max_wall_clock_minutes).`;
    const expire = (): void => void this.end(team, reason).catch((error) => log("Cannot end a team", error));
    clearTimeout(this.clocks.get(team.id));
    this.clocks.set(team.id, setTimeout(expire, team.deadline - Date.now()).unref());
  }

  /** Stops all members for good. The task list stays, for the lead to read. */
  async end(team: Team, reason: string): Promise<void> {
    if (this.roster.team(team.id)?.ended) return;
    this.roster.changeTeam(team, { ended: reason });
    this.tellLead(team, `Team ${team.id} has ended. ${reason}`, this.shiftsOf(team).length > 0);
    await this.halt(team, reason);
  }

  async delete(team: Team): Promise<void> {
    const reason = "The team was deleted.";
    this.roster.changeTeam(team, { ended: reason });
    await this.halt(team, reason);
    this.roster.remove(team);
  }

  /** Ends a member's part in the team now. */
  async dismiss(team: Team, { name, sessionId }: Member, reason: string): Promise<void> {
    this.roster.changeMember(team, name, { status: "stopped" });
    if (sessionId) await this.supervisor.cancel(sessionId, reason);
    this.roster.board(team).release(name);
  }

  dispose(): void {
    for (const clock of this.clocks.values()) clearTimeout(clock);
  }

  private async halt(team: Team, reason: string): Promise<void> {
    clearTimeout(this.clocks.get(team.id));
    this.clocks.delete(team.id);
    this.awaited.delete(team.id);
    await this.assembled(team);
    await Promise.all(this.roster.members(team).map((member) => this.dismiss(team, member, reason)));
  }

  private async launch(lead: Session, team: Team, member: Member, prompt: string): Promise<string> {
    const { name, sessionId, assignment, worktree, brief, turns } = member;
    if (sessionId) {
      // The lead may have continued it with the task tool.
      const isRunning = this.supervisor.running(this.belay.session(sessionId, lead));
      if (!isRunning) this.supervisor.wake(lead, sessionId, turns ? prompt : brief);
      return sessionId;
    }
    const group = { id: team.id, limit: this.settings.max_parallel_members };
    const description = `${name} in team ${team.name}`;
    const { id } = await this.supervisor.start(lead, { ...assignment, description, prompt: brief, worktree, group });
    this.roster.changeMember(team, name, { sessionId: id });
    return id;
  }

  private finish(teamId: string, name: string, { status, reason, reply, merge }: Ending, { reported }: Shift): void {
    const team = this.roster.team(teamId);
    if (!team || team.ended) return;
    const member = this.roster.member(team, name);
    if (member.status === "stopped") return;
    const unsent = reply.trim() && !reported && page(reply, 0);
    const words = [merge, unsent].map((part) => (part ? `\n${part}` : "")).join("");
    const board = this.roster.board(team);
    if (member.worktree && status === "done") this.offer(team, board.dependents(board.merged(name)), name);
    const leave = (next: Member["status"], text: string): void => {
      this.roster.changeMember(team, name, { status: next });
      const freed = board.release(name);
      const tasks = freed.length ? `\nIts tasks are free again:\n${board.describe(freed)}` : "";
      this.tellLead(team, `Member ${name} ${text}${tasks}${words}`, true);
    };
    if (status === "failed" || status === "refused" || status === "unfinished") {
      leave(member.shutdown === "approved" ? "stopped" : "failed", `failed: ${reason}`);
    } else if (member.shutdown === "approved") {
      leave("stopped", "has shut down.");
    } else if (status === "aborted") {
      this.roster.changeMember(team, name, { status: "idle" });
      const text = `Member ${name} was interrupted, and goes on if you send it a message. ${reason}${words}`;
      this.tellLead(team, text, false);
    } else {
      this.roster.changeMember(team, name, { status: "idle" });
      // A reply is the only mail that a member in another host can send.
      if (words) this.tellLead(team, `Member ${name} ended its turn.${words}`, member.host !== undefined);
      // Mail that came during its last request found it still at work. A crash must not strand that.
      if (this.roster.unread(team, name).length) this.roster.changeMember(team, name, { status: "working" });
    }
  }

  private wakeIfWanted(teamId: string, name: string, { status }: Ending): void {
    const team = this.roster.team(teamId);
    if (!team || team.ended || status === "aborted") return;
    const member = this.roster.member(team, name);
    if (member.status === "working") this.wake(team, member);
  }

  /** Replies that nobody sent as mail cost the lead one turn in all, not one each. */
  private tellIfAllRest(team: Team): void {
    if (this.shiftsOf(team).length || !this.clocks.has(team.id)) return;
    const unread = this.roster.unread(team, LEAD);
    const isAwaited = this.awaited.delete(team.id);
    if (unread.some(({ wake }) => wake !== "quiet") || this.belay.gate.isHalted(this.belay.session(team.leadId)))
      return;
    if (isAwaited || unread.length) this.tellLead(team, `Nobody in team ${team.id} is working now.`, true);
  }

  private tellLead(team: Team, text: string, wakes: boolean): void {
    this.roster.post(team, LEAD, text, wakes ? undefined : "quiet");
  }

  private shiftsOf(team: Team): Shift[] {
    return [...this.shifts].flatMap(([key, shift]) => (key.startsWith(`${team.id}/`) ? shift : []));
  }
}
