import { closeSync, openSync, readSync, statSync } from "node:fs";
import type { Dialect, TranscriptLine } from "./dialect.ts";

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** A host's record of a session. Hooks say nothing of tokens, and not every host tells them of an interrupt. */
export class Transcript {
  private offset: number;
  private lastReply?: string;

  constructor(
    private readonly file: string,
    private readonly dialect: Dialect,
  ) {
    this.offset = sizeOf(file);
  }

  all(): TranscriptLine[] {
    return this.read(0).lines;
  }

  /** The whole lines that were added since the last call, with each reply once. */
  news(): TranscriptLine[] {
    const { lines, end } = this.read(this.offset);
    this.offset = end;
    const news = lines.filter(
      ({ reply }, index) => !reply || (reply.id !== this.lastReply && reply.id !== lines[index + 1]?.reply?.id),
    );
    this.lastReply = lines.findLast(({ reply }) => reply)?.reply?.id ?? this.lastReply;
    return news;
  }

  private read(start: number): { lines: TranscriptLine[]; end: number } {
    const bytes = Buffer.alloc(Math.max(sizeOf(this.file) - start, 0));
    if (bytes.length) {
      const descriptor = openSync(this.file, "r");
      readSync(descriptor, bytes, 0, bytes.length, start);
      closeSync(descriptor);
    }
    const length = bytes.lastIndexOf("\n") + 1;
    const texts = bytes.toString("utf8", 0, length).split("\n");
    return { lines: texts.flatMap((text) => this.parse(text) ?? []), end: start + length };
  }

  private parse(text: string): TranscriptLine | undefined {
    try {
      return text ? this.dialect.transcriptLine(JSON.parse(text) as never) : undefined;
    } catch {
      // A crash leaves half a line.
      return undefined;
    }
  }
}

/** The text in a string, or in a list of content blocks. */
export const textIn = (content: unknown): string =>
  Array.isArray(content) ? content.flatMap((block) => block.text ?? []).join("\n") : String(content ?? "");
