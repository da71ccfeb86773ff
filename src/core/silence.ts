/** Tracks how long a session has waited for its model. Time in a tool, a retry wait or a question does not count. */
export class Silence {
  /** When the model last sent a part of a reply that may be its last, as it has called no tool. */
  spokeAt = 0;
  private calledTool = false;
  private since?: number;
  private tools = 0;

  get ms(): number {
    return this.since === undefined || this.tools > 0 ? 0 : Math.max(0, Date.now() - this.since);
  }

  requested(): void {
    this.since = Date.now();
    this.tools = 0;
    this.calledTool = false;
  }

  /** `graceMs` is for output that the host will not report as it arrives. */
  heard(graceMs = 0): void {
    if (!this.calledTool) this.spokeAt = Date.now();
    this.since &&= Date.now() + graceMs;
  }

  toolStarted(): void {
    this.tools++;
    this.calledTool = true;
    this.spokeAt = 0;
  }

  toolEnded(): void {
    this.tools--;
    this.since &&= Date.now();
  }

  /** Nothing is expected of the model until the next request. */
  excuse(): void {
    this.since = undefined;
  }
}
