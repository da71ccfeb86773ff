import type { Range } from "./document.ts";

/** Why an edit was not made, with the lines that the model needs to see in order to try again. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly lines: Range[] = [],
  ) {
    super(message);
  }
}
