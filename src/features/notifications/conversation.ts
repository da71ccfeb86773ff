import { randomUUID } from "node:crypto";
import type { Belay } from "../../core/belay.ts";
import type { Records } from "../../core/store/store.ts";
import { log } from "../../core/system/log.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";
import { Queue } from "../../core/util/queue.ts";
import { messageOf, printable } from "../../core/util/text.ts";
import type { Chat, ChatMessage } from "./chat.ts";
import { readFeed } from "./feed.ts";
import { callsTheUser, type Notice } from "./notices.ts";
import type { Target } from "./outbox.ts";
import type { ChatSettings } from "./settings.ts";

const NOTICES_KEPT = 200;

/** A notice that can be replied to. Any process may read the reply; `mailbox` names the one that acts on it. */
interface Posted {
  key: string;
  allowed: string[];
  mailbox: string;
  /** Absent once that process has stopped listening. */
  owner?: Owner;
}

interface Reply {
  id: string;
  /** The key of the notice. */
  to: string;
  text: string;
}

/** Posts notices in a chat, and hands each reply to the session whose notice it answers. */
export class Conversation implements Target {
  readonly name: string;
  private readonly mailbox = randomUUID();
  private readonly posted: Records<Posted>;
  private readonly replies: Records<Reply>;
  private readonly notices = new Map<string, Notice>();
  private readonly closed = new AbortController();
  private listening?: Promise<void>;
  private readonly deliveries = new Queue();
  private passedOnAt: number[] = [];

  constructor(
    private readonly belay: Belay,
    private readonly chat: Chat,
    private readonly settings: ChatSettings,
  ) {
    this.name = chat.name;
    this.posted = belay.store.records("chat-notice");
    this.replies = belay.store.records("chat-reply");
  }

  async send(notice: Notice, signal: AbortSignal): Promise<void> {
    if (!callsTheUser(notice)) return;
    const { chat, mailbox } = this;
    const takesReplies = chat.allowed.length > 0 && this.belay.host.relay && !this.belay.runOwner(notice.session.id);
    const hint = notice.needsTerminal ? "Answer it in the terminal." : "Reply to this message to go on.";
    const id = await chat.post([notice.title, notice.text, ...(takesReplies ? [hint] : [])].join("\n\n"), signal);
    if (!takesReplies) return;
    const key = this.keyOf(chat.room, id);
    this.notices.set(key, notice);
    this.posted.put(key, chat.feed, { key, allowed: chat.allowed, mailbox, owner: thisProcess() });
    for (const old of this.posted.list(chat.feed).slice(0, -NOTICES_KEPT)) {
      this.posted.delete(old.key);
      this.notices.delete(old.key);
    }
    this.listening ??= this.listen(chat.startAfter(id), notice).catch((error) => log("Cannot read replies", error));
  }

  async close(): Promise<void> {
    this.closed.abort();
    await this.listening;
    for (const key of this.notices.keys()) {
      this.posted.put(key, this.chat.feed, { key, allowed: this.chat.allowed, mailbox: this.mailbox });
    }
  }

  private async listen(start: string, { session }: Notice): Promise<void> {
    const stopListening = this.belay.store.listen("chat-reply", () => {
      this.deliveries.add(() => this.collect()).catch((error) => log("Cannot pass on a reply", error));
    });
    await readFeed(this.belay.store, this.chat, start, {
      intervalMs: this.settings.pollIntervalMs,
      signal: this.closed.signal,
      onMessage: (message) => this.route(message),
      onRefused: (error) => this.belay.warn(`Cannot read replies from ${this.name}: ${error.message}.`, session),
    }).finally(stopListening);
  }

  private route({ id: messageId, room, author, text, replyTo }: ChatMessage): void {
    const posted = replyTo ? this.posted.get(this.keyOf(room, replyTo)) : undefined;
    if (!posted?.allowed.includes(author)) return;
    // A reply to a process that has ended comes here, to be answered.
    const mailbox = posted.owner && isAlive(posted.owner) ? posted.mailbox : room === this.chat.room && this.mailbox;
    const id = `${this.chat.feed} ${messageId}`;
    if (mailbox) this.replies.put(id, mailbox, { id, to: posted.key, text });
    this.belay.store.ring("chat-reply");
  }

  private async collect(): Promise<void> {
    for (const reply of this.replies.list(this.mailbox)) {
      const refusal = await this.passOn(reply).catch((error) => `The host did not take it: ${messageOf(error)}`);
      this.replies.delete(reply.id);
      if (refusal) this.chat.post(`Not passed on. ${refusal}`, this.closed.signal).catch(() => {});
    }
  }

  /** Gives the reason if the reply cannot go to its session. */
  private async passOn(reply: Reply): Promise<string | undefined> {
    const { maxMessageLength, rateLimitPerMinute, includePrefix } = this.settings;
    const notice = this.notices.get(reply.to);
    const text = printable(reply.text).trim();
    this.passedOnAt = this.passedOnAt.filter((at) => at > Date.now() - 60_000);
    if (!notice || !this.belay.sessions.has(notice.session.id)) return "That session is closed.";
    if (!text) return "The bot sees no text in it.";
    if (text.length > maxMessageLength) return `It is over ${maxMessageLength} characters long.`;
    if (this.passedOnAt.length >= rateLimitPerMinute) return `The limit is ${rateLimitPerMinute} replies a minute.`;
    this.passedOnAt.push(Date.now());
    if (await notice.answer?.(text)) return undefined;
    await this.belay.host.relay?.(notice.session, includePrefix ? `[reply from ${this.name}] ${text}` : text);
    return undefined;
  }

  private keyOf(room: string, messageId: string): string {
    return `${this.chat.feed} ${room} ${messageId}`;
  }
}
