import { EventEmitter, once } from "node:events";
import { Api } from "../../../src/hosts/opencode/api.ts";
import { remoteFor } from "../../../src/hosts/opencode/driver.ts";
import { serve as serveOpenCode } from "../../../src/hosts/opencode/server.ts";

/** Starts `opencode serve` as a user with Belay installed would. */
export function serve(host, machine, { env: more = {}, port = 0 } = {}) {
  const env = { ...machine.env, ...more, OPENCODE_SERVER_PASSWORD: "test", OPENCODE_PASSWORD: "test" };
  return serveOpenCode(host.program(), { cwd: machine.home, env, port });
}

/** A user at an interactive session. Each action that starts a turn resolves with the outcome that Belay settles on. */
export class Chat {
  #notices = [];
  #arrivals = new EventEmitter();

  static async open(world, server, id) {
    const chat = new Chat();
    chat.world = world;
    chat.v1 = world.host.name === "opencode-1";
    chat.api = new Api(server.url, "opencode:test", world.project);
    chat.remote = await remoteFor(chat.api, world.project);
    const onEvent = (event) => {
      const notice = chat.remote.interpret(event);
      if (notice) chat.#arrivals.emit("notice", chat.#notices.push(notice));
    };
    chat.close = await chat.api.subscribe(chat.remote.eventPath, onEvent, () => {});
    const create = async () =>
      chat.v1
        ? (await chat.api.call("POST", "/session", { title: "Test" })).id
        : (await chat.api.call("POST", "/api/session", { title: "Test", location: { directory: world.project } })).data
            .id;
    chat.id = id ?? (await create());
    return chat;
  }

  journal() {
    return this.world.journal.read(this.id);
  }

  /** The next journal entry of this tree of agents with this type, for which `matches` holds. */
  next(type, matches = (entry) => entry.session === this.id) {
    return new Promise((resolve) => {
      const unfollow = this.world.journal.follow(this.id, (entry) => {
        if (entry.type !== type || !matches(entry)) return;
        unfollow();
        resolve(entry.data);
      });
    });
  }

  /** Sends a prompt without waiting for its outcome. */
  send(text, options = {}) {
    return this.remote.prompt(this.id, { text, ...options });
  }

  say(text, options) {
    return this.#until("settled", () => this.send(text, options));
  }

  /** Runs a slash command, and waits for the outcome of its turn or, with `until: "notice"`, for its notice. */
  command(name, text = "", { until = "settled" } = {}) {
    return this.#until(until, () =>
      this.v1 ? this.#post("command", { command: name, arguments: text }) : this.#post("command", { name, text }),
    );
  }

  abort() {
    return this.#until("settled", () => this.remote.abort(this.id));
  }

  /** The oldest unanswered "permission" or "question" prompt, with `answer(allow)` or `dismiss()`. */
  async prompted(type) {
    for (;;) {
      const index = this.#notices.findIndex((notice) => notice.type === type);
      if (index >= 0) return this.#notices.splice(index, 1)[0];
      await once(this.#arrivals, "notice");
    }
  }

  #post(route, body) {
    return this.api.call("POST", `${this.v1 ? "" : "/api"}/session/${this.id}/${route}`, body);
  }

  async #until(type, act) {
    return (await Promise.all([this.next(type), act()]))[0];
  }
}
