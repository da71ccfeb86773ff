import { type ModelRef, modelName, type Session } from "../../core/session.ts";
import type { TaskSettings } from "./settings.ts";
import type { Group } from "./task.ts";

interface Claim {
  session: Session;
  model: ModelRef;
  grant(): void;
}

const HOST_DEFAULT: ModelRef = { provider: "", id: "" };

/** Limits how many children work at once on each model and provider. The tree with the fewest at work goes next. */
export class Slots {
  readonly groups = new WeakMap<Session, Group>();
  private readonly held = new Map<Session, ModelRef>();
  private queue: Claim[] = [];

  constructor(private readonly settings: TaskSettings) {}

  /** Resolves once the session holds a slot on its model, or `signal` has aborted. */
  async acquire(session: Session, signal: AbortSignal): Promise<void> {
    const model = session.model ?? HOST_DEFAULT;
    const held = this.held.get(session);
    if (signal.aborted || (held && modelName(held) === modelName(model))) return;
    this.release(session);
    await new Promise<void>((resolve) => {
      const giveUp = (): void => this.release(session);
      signal.addEventListener("abort", giveUp);
      const grant = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      };
      this.queue.push({ session, model, grant });
      this.advance();
    });
  }

  /** Gives up the session's slot, or its place in the queue. */
  release(session: Session): void {
    for (const claim of this.queue) if (claim.session === session) claim.grant();
    this.queue = this.queue.filter((claim) => claim.session !== session);
    if (this.held.delete(session)) this.advance();
  }

  private advance(): void {
    for (let next = this.next(); next; next = this.next()) {
      this.queue.splice(this.queue.indexOf(next), 1);
      this.held.set(next.session, next.model);
      next.grant();
    }
  }

  private next(): Claim | undefined {
    const holders = [...this.held.keys()];
    const load = ({ session }: Claim): number => holders.filter(({ root }) => root === session.root).length;
    const ready = this.queue.filter(({ session, model }) => this.hasRoom(model) && this.groupHasRoom(session));
    return ready.length ? ready.reduce((best, claim) => (load(claim) < load(best) ? claim : best)) : undefined;
  }

  private groupHasRoom(session: Session): boolean {
    const group = this.groups.get(session);
    return (
      !group || [...this.held.keys()].filter((each) => this.groups.get(each)?.id === group.id).length < group.limit
    );
  }

  private hasRoom(model: ModelRef): boolean {
    const { modelConcurrency, providerConcurrency, defaultConcurrency } = this.settings;
    const providerLimit = providerConcurrency[model.provider];
    const modelLimit = modelConcurrency[modelName(model)] ?? (providerLimit === undefined ? defaultConcurrency : 0);
    const onProvider = [...this.held.values()].filter(({ provider }) => provider === model.provider);
    const onModel = onProvider.filter(({ id }) => id === model.id);
    return (!providerLimit || onProvider.length < providerLimit) && (!modelLimit || onModel.length < modelLimit);
  }
}
