import type { Belay } from "../../core/belay.ts";
import type { Usage } from "../../core/events.ts";
import { parseModel, type Session } from "../../core/session.ts";
import { termsOf } from "./terms.ts";

const NONE: Usage = { input: 0, output: 0, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };
const FIELDS = Object.keys(NONE) as (keyof Usage)[];

/** Books what a worker does, from its journal, to the child that stands for it. */
export class Meter {
  toolCalls = 0;
  private readonly booked = { ...NONE };
  private seen: number;

  constructor(
    private readonly belay: Belay,
    private readonly child: Session,
  ) {
    this.seen = belay.journal.read(this.workerId).at(-1)?.seq ?? 0;
  }

  private get workerId(): string {
    return termsOf(this.belay).get(this.child.id)?.sessionId ?? "";
  }

  async catchUp(): Promise<void> {
    const entries = this.belay.journal.read(this.workerId, this.seen);
    this.seen = entries.at(-1)?.seq ?? this.seen;
    const bookings: Promise<void>[] = [];
    for (const { type, data } of entries) {
      if (type === "tool") {
        this.toolCalls++;
        this.belay.journal.add(this.child, type, data);
      }
      if (type !== "usage") continue;
      this.child.model = parseModel(data.model ?? "");
      bookings.push(this.book(data));
    }
    await Promise.all(bookings);
  }

  /** Some hosts tell their costs only at the end. */
  async settle(total: Usage): Promise<void> {
    const rest = { ...NONE };
    for (const field of FIELDS) rest[field] = Math.max(0, total[field] - this.booked[field]);
    if (FIELDS.some((field) => rest[field] > 1e-9)) await this.book(rest);
  }

  private book(usage: Usage): Promise<void> {
    for (const field of FIELDS) this.booked[field] += usage[field];
    return this.belay.onUsage(this.child, usage);
  }
}
