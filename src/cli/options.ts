import { type Command, InvalidArgumentError } from "commander";

const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const inProject = (command: Command): Command =>
  command.option("-d, --directory <path>", "the project to work in", ".");

/** Ends a command's help with examples, each given without the leading `belay`. */
export function examples(command: Command, ...lines: string[]): void {
  const heading = lines.length > 1 ? "Examples:" : "Example:";
  command.addHelpText("after", ["", heading, ...lines.map((line) => `  belay ${line}`)].join("\n"));
}

/** Makes an action of a function that gives the exit code. */
export const exitingWith =
  <Args extends unknown[]>(work: (...args: Args) => Promise<number> | number) =>
  async (...args: Args): Promise<void> => {
    process.exitCode = await work(...args);
  };

export function durationMs(text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(text) ?? [];
  const ms = Number(amount) * (MS_PER_UNIT[unit] ?? 0);
  if (ms > 0 && ms <= LONGEST_TIMER_MS) return ms;
  throw new InvalidArgumentError("Give seconds, or a time such as 30m or 2h, up to 24 days.");
}

export const wholeNumber =
  (least: number, most = Number.POSITIVE_INFINITY) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number from ${least}${Number.isFinite(most) ? ` to ${most}` : " up"}.`,
    );
  };

export const portNumber = wholeNumber(0, 65_535);

export function dollars(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give an amount above 0.");
}
