// First, so that the modules below get the simulated machine.
import "./machine.ts";
import { vi } from "vitest";
import { Belay } from "../../src/core/belay.ts";
import { agentSettings } from "../../src/features/agents/index.ts";
import { budgets } from "../../src/features/budgets/index.ts";
import { modelSettings } from "../../src/features/models/index.ts";
import { supervision } from "../../src/features/tasks/hooks.ts";
import { isOpen, supervisorOf, tasks } from "../../src/features/tasks/index.ts";
import { runawayGuard } from "../../src/features/tasks/runaway.ts";
import { SimulatedHost } from "./host.ts";
import { useMachine } from "./machine.ts";
import { RandomModel } from "./model.ts";
import { Referee, SETTINGS } from "./referee.ts";
import { Schedule } from "./schedule.ts";

const STORM_STEPS = 100;
const MAX_CALM_STEPS = 3000;

/** The model calls the supervisor itself, so the tools are left out. */
const supervising = {
  ...tasks,
  config: { ...tasks.config, ...agentSettings, ...modelSettings },
  setup: (belay, { background_task }) => ({
    hooks: [supervision(belay, supervisorOf(belay)), runawayGuard(belay, supervisorOf(belay), background_task)],
  }),
};

const machine = useMachine(SETTINGS);
let runs = 0;

/** Plays one seeded schedule on the real gate, supervisor and store. Gives the promises that broke, and the trace. */
export async function simulate(seed) {
  const simulation = new Simulation(seed);
  await simulation.storm();
  await simulation.audit();
  const trace = simulation.schedule.trace.map((line) => line.replaceAll(simulation.id, "main"));
  return { broken: [...simulation.referee.broken], trace };
}

/** The trace of the first of these schedules that breaks a promise, or the one that is named. */
export async function firstFailure(first, count, promise?) {
  for (let seed = first; seed < first + count; seed++) {
    const { broken, trace } = await simulate(seed);
    if (broken.some((each) => each === (promise ?? each))) return `Seed ${seed}:\n${trace.join("\n")}`;
  }
}

class Simulation {
  id = `s${runs++}`;
  histories = new Map([[this.id, { start: 0, messages: [] }]]);
  letters = [];
  /** How many prompts the user has sent, and how many of them the host has yet to store. */
  prompts = { sent: 0, unstored: 0 };

  constructor(seed) {
    this.schedule = new Schedule(seed);
    this.model = new RandomModel(this.schedule);
    this.referee = new Referee(this.model, this.schedule.trace);
    // What cannot be written does not survive a crash, so a schedule has one or the other.
    this.disaster = this.schedule.weighted({ crash: 3, "fill or free the disk": 1 });
    const hear = () => {
      for (const listener of machine.listeners) listener();
    };
    machine.ring = () => {
      // A process hears its own bell at once, and another's late.
      if (seed % 3 === 0) queueMicrotask(hear);
      this.schedule.turn("ring the bell").then(hear);
    };
    this.#boot();
  }

  /** Lets the user, the clock and the machine interfere at random. */
  async storm() {
    const weights = { prompt: 3, abort: 2, stop: 1, mail: 3, wait: 3, [this.disaster]: 2 };
    await this.#do("prompt");
    for (let step = 0; step < STORM_STEPS; step++) {
      if (this.schedule.chance(0.93) && (await this.schedule.step())) continue;
      await this.#do(this.schedule.weighted(weights));
      if (this.referee.stopped && this.schedule.chance(0.5)) await this.#expectSilence();
    }
  }

  /** Lets everything come to rest, then has the user visit each parent and counts what arrived there. */
  async audit() {
    const { referee, model, belay, histories } = this;
    model.calm = true;
    machine.diskIsFull = false;
    await this.#rest();
    const unread = belay.inbox.waiting(this.id).filter(({ wake, delivery }) => !wake && !delivery);
    referee.expect(
      !unread.length || !this.promptedHere || belay.gate.isHalted(this.#session()),
      "mail wakes a session",
    );

    Object.assign(referee, { visiting: true, stopped: false });
    model.broken.clear();
    for (const id of new Set([...histories.values()].map(({ parent }) => parent ?? this.id))) {
      await this.schedule.act(`visit ${id}`, () => this.host.admit(this.#session(id), "Status?"));
      await this.#rest();
      referee.expect(!model.supervisor.list(this.#session(id)).some(isOpen), "everything stops");
    }
    for (const letter of this.letters) referee.delivered(histories.get(this.id), letter, 1);
    for (const [id, prompts] of model.prompts) {
      referee.delivered(histories.get(histories.get(id).parent), `(task_id ${id}) `, prompts);
    }
    const recorded = belay.journal.read(this.id).filter(({ type }) => type === "continued").length;
    referee.expect(this.disaster !== "crash" || recorded === referee.sends, "each continuation is explained");
  }

  #actions = {
    prompt: async () => {
      // Nobody aborts a prompt and writes another in the moment that the host takes to store the first.
      if (this.prompts.unstored && this.belay.gate.isHalted(this.#session())) return;
      this.referee.stopped = false;
      this.promptedHere = true;
      this.prompts.sent++;
      this.prompts.unstored++;
      await this.host.admit(this.#session(), "Work.");
      this.prompts.unstored--;
    },
    abort: () => {
      const session = this.#session();
      const { sent, unstored } = this.prompts;
      this.host.cut(session);
      this.host.report(session, { kind: "aborted" }, () => {
        const isLastWord = !unstored && sent === this.prompts.sent;
        this.referee.stopped ||= isLastWord && this.belay.gate.isActive(session) && !this.referee.isSwitching(session);
      });
    },
    stop: () => this.belay.gate.stop(this.#session()),
    mail: () => {
      this.letters.push(`Letter ${this.letters.length}.`);
      this.belay.inbox.post(this.id, { source: "another process", text: this.letters.at(-1) });
    },
    wait: () => vi.advanceTimersByTime(150),
    "fill or free the disk": () => {
      machine.diskIsFull = !machine.diskIsFull;
    },
    crash: () => this.#boot(),
  };

  #do(action) {
    return this.schedule.act(action.toUpperCase(), this.#actions[action]);
  }

  #boot() {
    this.schedule.crash();
    vi.clearAllTimers();
    machine.listeners.clear();
    machine.pid++;
    this.prompts.unstored = 0;
    this.promptedHere = false;
    this.host = new SimulatedHost(this);
    const features = [this.referee.feature, budgets, supervising, this.model.feature];
    this.belay = this.host.belay = new Belay(machine.folder, features, this.host);
    this.belay.tree.workFingerprint = () => this.schedule.turn("look at the tree").then(this.schedule.random);
  }

  #session(id = this.id) {
    const { parent } = this.histories.get(id);
    return this.belay.session(id, parent && this.#session(parent));
  }

  /** After an abort, every turn must end without another word from any model. */
  async #expectSilence() {
    for (let step = 0; step < MAX_CALM_STEPS; step++) {
      if (!(await this.schedule.step((label) => !label.startsWith("model answers")))) break;
    }
    this.referee.expect(!this.host.turns.size, "an abort reaches every descendant");
  }

  async #rest() {
    const { schedule, belay, host } = this;
    const isBusy = () => host.turns.size || [...belay.sessions.values()].some((each) => belay.gate.isActive(each));
    const started = Date.now();
    for (let step = 0; step < MAX_CALM_STEPS; step++) {
      if (await schedule.step()) continue;
      if (!isBusy() || !vi.getTimerCount()) break;
      await schedule.act("the next timer fires", vi.advanceTimersToNextTimer);
    }
    // Running into the budget of hours would also end a hang.
    this.referee.expect(!isBusy() && Date.now() - started < 6 * 3_600_000, "everything stops");
  }
}
