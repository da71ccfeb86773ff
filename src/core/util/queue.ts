/** Runs pieces of work one at a time, in order. One that fails does not stop the next. */
export class Queue {
  /** How many have not ended yet. */
  length = 0;
  /** Resolves once all that was added so far has ended. */
  drained: Promise<unknown> = Promise.resolve();

  add<Result>(work: () => Promise<Result>): Promise<Result> {
    this.length++;
    const result = this.drained.then(work).finally(() => this.length--);
    this.drained = result.catch(() => {});
    return result;
  }
}
