import { perSession } from "../../src/core/session.ts";

const USAGE = { input: 100, output: 0, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

/**
 * One life of a host's process. Each call takes effect, and is answered, when the schedule says. A session's events
 * keep their order and come before its next request, but may be late for anything else, and may come twice.
 */
export class SimulatedHost {
  can = { wake: true, act: true, children: true };
  /** The sessions that are in a turn. */
  turns = new Map();
  #events = perSession(() => []);

  /** `histories` outlast the process. A history shows only the messages from its `start` on, which a summary moves. */
  constructor({ schedule, histories, model, referee }) {
    Object.assign(this, { schedule, histories, model, referee });
  }

  async createChild(parent) {
    await this.schedule.turn(`create a child of ${parent.id}`);
    const id = `${parent.root.id}.${this.histories.size}`;
    this.histories.set(id, { parent: parent.id, start: 0, messages: [] });
    return id;
  }

  async prompt(child, text) {
    await this.schedule.turn(`take the prompt of ${child.id}`);
    if (this.model.misfortune(0.03)) throw new Error("The host refused the prompt.");
    await this.admit(child, text);
  }

  async admit(session, text) {
    const context = await this.belay.onPrompt(session, text);
    await this.schedule.turn(`store the prompt of ${session.id}`);
    this.#store(session, `${text}\n${context ?? ""}`);
  }

  async send(session, text) {
    this.referee.sent(session, text);
    await this.schedule.turn(`store Belay's message in ${session.id}`);
    if (this.model.misfortune(0.02)) throw new Error("The host refused the message.");
    this.#store(session, text);
    await this.schedule.turn(`acknowledge Belay's message in ${session.id}`);
    if (this.model.misfortune(0.02)) throw new Error("The acknowledgement was lost.");
  }

  async abort(session) {
    await this.schedule.turn(`abort ${session.id}`);
    if (this.cut(session)) this.report(session, { kind: "aborted" });
    await this.schedule.turn(`acknowledge the abort of ${session.id}`);
  }

  canRetry = () => true;

  async retry(session) {
    this.referee.retried(session);
    await this.schedule.turn(`retry ${session.id}`);
    // Every host takes a turn up again by a message, which a turn that is already running must answer too.
    this.#store(session, "");
  }

  async transcript(id) {
    await this.schedule.turn(`read the history of ${id}`);
    const { start, messages } = this.histories.get(id);
    const shown = messages.slice(start).map((text) => ({ role: "user", text }));
    await this.schedule.turn(`give the history of ${id}`);
    return shown;
  }

  agents = async () => [];
  notify = async () => {};

  cut(session) {
    this.turns.get(session)?.abort();
    return this.turns.delete(session);
  }

  report(session, end, onHeard = () => {}) {
    for (const told of this.model.misfortune(0.3) ? [onHeard, () => {}] : [onHeard]) {
      this.#events(session).push(() => {
        this.schedule.trace.push(`Belay hears that ${session.id} ${end.kind}`);
        told();
        this.referee.heard(session, end);
        void this.belay.gate.turnEnded(session, end);
      });
      void this.schedule.turn(`pass on an event of ${session.id}`).then(() => this.#events(session).shift()?.());
    }
  }

  #store(session, text) {
    this.histories.get(session.id).messages.push(text);
    this.#start(session);
  }

  async #start(session) {
    if (this.turns.has(session)) return;
    const turn = new AbortController();
    this.turns.set(session, turn);
    const end = await this.#work(session, turn.signal);
    if (turn.signal.aborted) return;
    this.turns.delete(session);
    this.report(session, end);
  }

  async #work(session, signal) {
    const history = this.histories.get(session.id);
    for (;;) {
      await this.schedule.turn(`prepare a request of ${session.id}`);
      while (!signal.aborted && this.#events(session).length) {
        this.#events(session).shift()();
        await this.schedule.turn(`go on preparing a request of ${session.id}`);
      }
      if (!signal.aborted && this.model.misfortune(0.05)) await this.#compact(session, history);
      if (!signal.aborted) await this.belay.gate.working(session);
      if (signal.aborted) return;
      const seen = history.messages.length;
      const answered = this.referee.requested(session, signal);
      const reply = await this.model.answer(session);
      answered();
      if (signal.aborted) return;
      if (reply.error) return { kind: "failed", error: reply.error.message, cause: reply.error };
      session.silence.heard();
      await this.belay.onUsage(session, USAGE);
      await Promise.all(reply.calls.map((call) => this.#call(session, call, signal)));
      if (!reply.calls.length && history.messages.length === seen) return { kind: "finished", reply: "Done." };
    }
  }

  async #compact(session, history) {
    const covered = history.messages.length;
    await this.belay.onCompaction(session);
    await this.schedule.turn(`summarise ${session.id}`);
    history.start = Math.max(history.start, covered);
  }

  async #call(session, { name, run }, signal) {
    const call = { id: name, name, kind: "other", args: { at: this.schedule.trace.length }, paths: [] };
    await this.belay.calls.before(session, call);
    await this.schedule.turn(`run ${name} in ${session.id}`);
    if (signal.aborted) return;
    const output = await run(signal).catch((error) => error.message);
    const result = await this.belay.calls.after(session, call, output);
    await this.schedule.turn(`store the result of ${name} in ${session.id}`);
    if (!signal.aborted) this.histories.get(session.id).messages.push(result);
  }
}
