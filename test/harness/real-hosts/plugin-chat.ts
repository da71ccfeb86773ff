import { Chat } from "./chat.ts";

/** A chat on a host that has `connect` in place of a server. */
export class PluginChat extends Chat {
  #turn = Promise.resolve();
  #endTurn = () => {};

  static async open(world) {
    const chat = new PluginChat();
    const session = await world.host.connect(world, () => chat.#endTurn());
    return Object.assign(chat, { world, session, id: session.id, close: session.close });
  }

  /** Resolves when the host's own turn is over, which is a little after Belay settles. */
  idle() {
    return this.#turn;
  }

  async send(text, { agent } = {}) {
    if (!this.world.host.steers) await this.#turn;
    this.#turn = new Promise((resolve) => {
      this.#endTurn = resolve;
    });
    await this.session.prompt(agent ? `${this.world.host.command(agent)} ${text}` : text);
  }

  async command(name, text = "", { until = "settled" } = {}) {
    return (await Promise.all([this.next(until), this.send(`${this.world.host.command(name)} ${text}`)]))[0];
  }

  /** Not every host tells Belay of an interrupt before the next prompt. */
  async abort() {
    await this.session.abort();
    await this.#turn;
    return this.journal().findLast(({ type }) => type === "settled")?.data;
  }
}
