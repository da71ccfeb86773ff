import { EventEmitter, once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const TOKEN = "123:secret-token";
const USER = 4242;

/** One server on loopback that stands in for Discord, Telegram, a webhook and an OTLP collector. */
export class Services {
  /** Every request, and the messages that each chat service accepted. */
  requests = [];
  posts = { discord: [], telegram: [] };
  /** Answers that come first, each once: `{ path, status, body, headers }`, or `{ path, hang: true }`. */
  faults = [];
  #channel = [];
  #updates = [];
  #nextId = 1;
  #arrivals = new EventEmitter().setMaxListeners(0);

  static async start() {
    const services = new Services();
    const server = createServer(async (request, response) => {
      const body = JSON.parse((await text(request)) || "{}");
      const { pathname: path, searchParams } = new URL(request.url, services.url);
      const seen = {
        path,
        query: searchParams,
        method: request.method,
        headers: request.headers,
        body,
        at: Date.now(),
      };
      services.requests.push(seen);
      const fault = services.faults.findIndex((each) => path.endsWith(each.path));
      const answer = fault < 0 ? await services.#answer(seen) : services.faults.splice(fault, 1)[0];
      if (!answer.hang) response.writeHead(answer.status ?? 200, answer.headers).end(JSON.stringify(answer.body ?? {}));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    services.url = `http://127.0.0.1:${server.address().port}`;
    onTestFinished(() => void server.close().closeAllConnections());
    return services;
  }

  /** The `replyListener` settings for one chat service. */
  settings(service) {
    const discord = { discordBotToken: TOKEN, discordChannelId: "77", authorizedDiscordUserIds: [String(USER)] };
    const telegram = { telegramBotToken: TOKEN, telegramChatId: USER };
    return { ...{ discord, telegram }[service], [`${service}ApiUrl`]: this.url, pollIntervalMs: 50 };
  }

  at = (path) => this.requests.filter((request) => request.path.endsWith(path));

  /** Someone writes in the chat, in reply to one of `posts` if `to` is given. */
  write(service, text, { to, from = USER } = {}) {
    const id = this.#nextId++;
    if (service === "discord") {
      const reply = to && { type: 19, message_reference: { message_id: snowflake(to.id) } };
      this.#channel.push({ id: snowflake(id), type: 0, author: { id: String(from) }, content: text, ...reply });
    } else {
      const message = { message_id: id, chat: { id: USER }, from: { id: from }, text };
      this.#updates.push({ update_id: id, message: { ...message, reply_to_message: to && { message_id: to.id } } });
      this.#arrivals.emit("update");
    }
  }

  spans() {
    const scopes = this.at("/v1/traces").flatMap(({ body }) => body.resourceSpans.flatMap((each) => each.scopeSpans));
    return scopes.flatMap(({ spans }) => spans);
  }

  async #answer({ path, query, method, headers, body }) {
    if (path === "/channels/77/messages") {
      if (headers.authorization !== `Bot ${TOKEN}`) return { status: 401 };
      if (method === "GET")
        return { body: this.#channel.filter(({ id }) => BigInt(id) > BigInt(query.get("after"))).reverse() };
      if (body.content.length > 2000) return { status: 400 };
      const id = this.#nextId++;
      this.posts.discord.push({ ...body, id, text: body.content });
      this.#channel.push({ id: snowflake(id), type: 0, author: { id: "1" }, content: body.content });
      return { body: this.#channel.at(-1) };
    }
    if (path === `/bot${TOKEN}/sendMessage`) {
      this.posts.telegram.push({ ...body, id: this.#nextId++ });
      return { body: { ok: true, result: { message_id: this.posts.telegram.at(-1).id } } };
    }
    if (path === `/bot${TOKEN}/getUpdates`) {
      // An offset confirms, and so forgets, every update before it.
      this.#updates = this.#updates.filter(({ update_id }) => update_id >= body.offset);
      if (!this.#updates.length) await once(this.#arrivals, "update");
      return { body: { ok: true, result: this.#updates } };
    }
    return { status: path.startsWith("/bot") ? 401 : 200 };
  }
}

const snowflake = (id) => String(1_300_000_000_000_000_000n + BigInt(id));

/** Writes a stand-in for the desktop's notifier into `folder`. Gives a function that lists each call's title and text. */
export function mockNotifier(machine, folder) {
  const log = join(folder, "notices");
  for (const name of ["notify-send", "osascript"]) {
    machine.write(join(folder, name), `#!/bin/sh\nshift $(($# - 2))\nprintf '%s|%s\\n' "$1" "$2" >> '${log}'\n`);
    chmodSync(join(folder, name), 0o755);
  }
  return () => (existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n") : []);
}
