import { isOwnMessage } from "../../src/core/gate/marking.ts";
import { perSession } from "../../src/core/session.ts";
import { occurrences } from "../harness/replies/children.ts";
import { RESUME } from "./model.ts";

export const SETTINGS = {
  background_task: { defaultConcurrency: 1, maxDepth: 2 },
  budget: { max_children: 5, max_tokens: 2500 },
  continuation: { max_rounds: 3 },
};

/** Watches from outside the gate, and notes each promise that is broken. */
export class Referee {
  broken = new Set();
  /** The user has aborted the main session, Belay has heard of it, and no prompt has come since. */
  stopped = false;
  /** The user is looking into every session, the children too. */
  visiting = false;
  sends = 0;
  #requests = new Set();
  #state = perSession(() => ({ rounds: 0, unanswered: false, switching: false }));

  constructor(model, trace) {
    Object.assign(this, { model, trace });
  }

  expect(holds, promise) {
    if (holds) return;
    this.broken.add(promise);
    this.trace.push(`BROKEN: ${promise}`);
  }

  feature = {
    name: "referee",
    setup: () => {
      this.#requests.clear();
      const prompt = ({ session }) => void Object.assign(this.#state(session), { rounds: 0, unanswered: false });
      const beforeRequest = ({ session }) => void Object.assign(this.#state(session), { unanswered: false });
      const settled = ({ session, outcome }) => {
        this.trace.push(`${session.id} settles as ${outcome.status}`);
        this.#state(session).switching = false;
        if (outcome.status !== "done") return;
        this.expect(!this.model.broken.has(session.id), "done means verified");
        this.expect(!this.#hasRunningChild(session), "a parent waits for its children");
      };
      return { hooks: [{ name: "referee", beforePrompt: prompt, beforeRequest, settled }] };
    },
  };

  sent(session, text) {
    const state = this.#state(session);
    this.sends++;
    this.expect(isOwnMessage(text), "Belay's messages are marked");
    this.expect(session.parent || !this.stopped, "an abort wins");
    if (!text.includes(RESUME)) return;
    this.expect(!state.unanswered, "a turn is continued once");
    this.expect(!this.#hasRunningChild(session), "a parent waits for its children");
    this.expect(++state.rounds <= SETTINGS.continuation.max_rounds, "rounds are limited");
    state.unanswered = true;
  }

  heard(session, end) {
    if (end.kind === "failed") this.#state(session).switching = true;
  }

  retried(session) {
    this.#state(session).switching = false;
  }

  /** While Belay moves a turn to another model, it cannot tell the user's abort from its own. */
  isSwitching = (session) => this.#state(session).switching;

  /** Gives the function to call when the model has answered. */
  requested(session, signal) {
    const task = this.model.supervisor.running(session);
    const request = { session, signal, task, model: session.model };
    this.#requests.add(request);
    this.expect(session.parent || !this.stopped, "an abort wins");
    if (session.parent && !this.visiting) {
      this.expect(task, "a child works only for a task");
      const rivals = [...this.#requests].filter(
        (each) => each.model === session.model && !each.signal.aborted && each.task?.status === "running",
      );
      this.expect(rivals.length <= SETTINGS.background_task.defaultConcurrency, "concurrency is limited");
    }
    return () => this.#requests.delete(request);
  }

  delivered({ messages }, text, times) {
    const found = occurrences(messages.join("\n"), text);
    this.expect(found >= times, "nothing is lost");
    this.expect(found <= times, "nothing is doubled");
  }

  #hasRunningChild = ({ children }) => [...children].some((child) => this.model.supervisor.running(child));
}
