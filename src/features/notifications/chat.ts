/** A message that someone wrote in a chat. */
export interface ChatMessage {
  id: string;
  room: string;
  author: string;
  text: string;
  /** The id of the message that it answers. */
  replyTo?: string;
}

/** One room of a chat service, as a bot sees it. */
export interface Chat {
  name: string;
  room: string;
  /** Names the feed that `read` reads, which other projects may share. It holds no secret. */
  feed: string;
  /** The users whose replies count. */
  allowed: string[];
  /** Posts plain text, and gives the id of the message. */
  post(text: string, signal: AbortSignal): Promise<string>;
  /** Where to read from, for a first message that the bot has just posted. */
  startAfter(messageId: string): string;
  /** Gives the new messages, oldest first, and where to read from next. */
  read(after: string, signal: AbortSignal): Promise<{ messages: ChatMessage[]; position: string }>;
}
