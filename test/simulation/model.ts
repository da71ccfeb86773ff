import { isOpen, report, supervisorOf } from "../../src/features/tasks/index.ts";
import { stall } from "../harness/replies/calls.ts";

export const RESUME = "The check fails.";
const FIRST = { provider: "mock", id: "first" };
const SECOND = { provider: "mock", id: "second" };

/** A model that does anything, and a project whose check it may break or fix. Once `calm`, nothing more goes wrong. */
export class RandomModel {
  calm = false;
  /** The ids of the sessions whose check fails. */
  broken = new Set();
  /** How many prompts each child has been given. */
  prompts = new Map();

  constructor(schedule) {
    this.schedule = schedule;
  }

  misfortune = (odds) => !this.calm && this.schedule.chance(odds);

  /** Stands for the features that check work and choose another model. */
  feature = {
    name: "simulated",
    setup: (belay) => {
      this.supervisor = supervisorOf(belay);
      const idle = async ({ session }) => {
        const fails = this.broken.has(session.id);
        await this.schedule.turn(`run the check of ${session.id}`);
        if (this.misfortune(0.03)) throw new Error("The check could not start.");
        return fails ? { open: "a check", resume: RESUME } : undefined;
      };
      const modelError = ({ session }) => ({ model: session.model === SECOND ? undefined : SECOND });
      return { hooks: [{ name: "simulated", timeoutMs: Infinity, idle, modelError }] };
    },
  };

  async answer(session) {
    if (session.parent && this.misfortune(0.03)) await stall();
    await this.schedule.turn(`model answers ${session.id}`);
    if (this.misfortune(0.08)) return { error: { message: "Overloaded", unavailable: true } };
    const count = this.calm ? 0 : Number(this.schedule.weighted({ 0: session.parent ? 8 : 4, 1: 4, 2: 2 }));
    const weights = { background: 3, foreground: 2, resume: 2, cancel: 1, break: 2, fix: 1 };
    const names = Array.from({ length: count }, () => this.schedule.weighted(weights));
    return { calls: names.map((name) => ({ name, run: (signal) => this.#tools[name](session, signal) })) };
  }

  #tools = {
    background: (session) => this.#start(session).then(() => "Started."),
    foreground: async (session, signal) => report(await this.supervisor.attend(await this.#start(session), signal)),
    resume: async (session, signal) => {
      const ended = this.schedule.pick(this.supervisor.list(session).filter((task) => !isOpen(task)));
      if (!ended) return "Nothing to resume.";
      const id = this.#count(await this.supervisor.resume(session, ended.id, "Go on."));
      return this.schedule.chance(0.5) ? "Resumed." : report(await this.supervisor.attend(id, signal));
    },
    cancel: async (session) => {
      const open = this.schedule.pick(this.supervisor.list(session).filter(isOpen));
      if (open) await this.supervisor.cancel(open.id, "Cancelled.");
      return "Cancelled.";
    },
    break: async ({ id }) => String(this.broken.add(id).size),
    fix: async ({ id }) => String(this.broken.delete(id)),
  };

  async #start(parent) {
    const model = this.schedule.pick([FIRST, SECOND]);
    return this.#count(await this.supervisor.start(parent, { description: "job", prompt: "Work.", model }));
  }

  #count({ id }) {
    this.prompts.set(id, (this.prompts.get(id) ?? 0) + 1);
    return id;
  }
}
