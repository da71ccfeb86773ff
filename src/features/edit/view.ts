import { align } from "./align.ts";
import { type Document, parse, type Range, toText } from "./document.ts";
import { anchorFor, readAnchor } from "./tags.ts";

export const MAX_SHOWN_CHARACTERS = 2000;
const MAX_ANCHORS = 200_000;
const NEVER = 0x7fffffff;

interface Located {
  /** Where the line is now, from 0, or -1 if it changed or cannot be told from others like it. */
  index: number;
  round: number;
}

/**
 * What one session has been shown of one file. Each line has an identity that follows it through changes. Lines are
 * shown in rounds, one for each state of the file, and an anchor names a round and a line's number in it.
 */
export class View {
  content: Buffer = Buffer.alloc(0);
  document: Document = parse(this.content);
  ids = new Int32Array();
  /** The first round that showed each line below the line that is above it now. */
  private shownIn = new Int32Array();
  private nextId = 0;
  /** For each round, the identity behind each line number that it showed. */
  private readonly rounds = new Map<number, Map<number, number>>();
  private round?: number;
  private anchorCount = 0;

  constructor(
    private readonly seed: number,
    private readonly nextRound: () => number,
  ) {}

  /** Roughly the bytes of memory that it holds. */
  get weight(): number {
    return 2 * this.content.length + 64 * (this.ids.length + this.anchorCount) + 2048;
  }

  /** Catches up with the file, whoever changed it. */
  sync(content: Buffer): void {
    if (content.equals(this.content)) return;
    const document = parse(content);
    const origins = this.rounds.size ? align(this.document.lines, document.lines) : undefined;
    this.advance(content, document, origins ?? new Int32Array(document.lines.length).fill(-1));
  }

  /** Moves to a state of the file in which the origin of each line is known. */
  advance(content: Buffer, document: Document, origins: Int32Array): void {
    const { ids, shownIn } = this;
    this.ids = origins.map((origin) => ids[origin] ?? this.nextId++);
    // A line counts as shown only while the same line, or the top of the file, is above it.
    const keepsItsPlace = (origin: number, index: number): boolean =>
      origin === 0 ? index === 0 : origin > 0 && origins[index - 1] === origin - 1;
    this.shownIn = origins.map((origin, index) => (keepsItsPlace(origin, index) ? (shownIn[origin] as number) : NEVER));
    this.content = content;
    this.document = document;
    this.round = undefined;
  }

  /** The anchor of a line, which counts as shown from now on. */
  anchor(index: number): string {
    this.round ??= this.startRound();
    const shown = this.rounds.get(this.round) as Map<number, number>;
    if (!shown.has(index + 1)) this.anchorCount++;
    shown.set(index + 1, this.ids[index] as number);
    this.shownIn[index] = Math.min(this.shownIn[index] as number, this.round);
    return anchorFor(this.seed, index + 1, this.round);
  }

  /** Lines as the model sees them. */
  show({ start, end }: Range): string[] {
    const from = Math.max(start, 0);
    return this.document.lines.slice(from, Math.max(end, 0)).map((line, offset) => {
      const text = toText(line);
      const note = text.length > MAX_SHOWN_CHARACTERS ? `... (line truncated to ${MAX_SHOWN_CHARACTERS} chars)` : "";
      return `${this.anchor(from + offset)} ${text.slice(0, MAX_SHOWN_CHARACTERS)}${note}`;
    });
  }

  /** Undefined for an anchor that this view never gave out, or has forgotten. */
  locate(anchor: string): Located | undefined {
    const { number = 0, round = -1 } = readAnchor(this.seed, anchor) ?? {};
    const id = this.rounds.get(round)?.get(number);
    if (id === undefined) return undefined;
    return { index: this.ids[number - 1] === id ? number - 1 : this.ids.indexOf(id), round };
  }

  /** Where to look for an anchor's line that is gone: by the nearest line above it that is still there. */
  whereabouts(anchor: string): number {
    const { number = Number.parseInt(anchor, 10), round = -1 } = readAnchor(this.seed, anchor) ?? {};
    for (let distance = 0; distance < 50; distance++) {
      const index = this.ids.indexOf(this.rounds.get(round)?.get(number - distance) ?? -1);
      if (index >= 0) return Math.min(index + distance, this.ids.length - 1);
    }
    return Math.min(number, this.ids.length) - 1;
  }

  /** The first of these lines, or of all, that had not been shown in its present place by a round, or -1. */
  firstUnseen({ start, end }: Range = { start: 0, end: this.ids.length }, byRound = NEVER - 1): number {
    const offset = this.shownIn.subarray(start, end).findIndex((round) => round > byRound);
    return offset < 0 ? -1 : start + offset;
  }

  /** For each line, 1 if it has been shown. */
  seenLines(): Uint8Array {
    return new Uint8Array(this.shownIn.map((round) => (round === NEVER ? 0 : 1)));
  }

  private startRound(): number {
    for (const [round, shown] of this.rounds) {
      if (this.anchorCount <= MAX_ANCHORS) break;
      this.anchorCount -= shown.size;
      this.rounds.delete(round);
    }
    const round = this.nextRound();
    this.rounds.set(round, new Map());
    return round;
  }
}
