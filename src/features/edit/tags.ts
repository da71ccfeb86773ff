const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
/** Every other pair of letters is one o200k token, so that `42ab` costs what the hosts' `42:` does. */
const TWO_TOKENS = "bq gk gq jv jz kq kz lq nq qf qg qj qk qv qz rj tq wq wz xg xj xk xq xv xw yq zj zq zv";
/** Real text starts with these after a number, and must not pass for a pasted anchor. */
const UNITS = "st nd rd th am pm ms px em pt vh vw fr kb mb gb mm cm km kg ml";
const PAIRS = LETTERS.flatMap((first) => LETTERS.map((second) => first + second)).filter(
  (pair) => !TWO_TOKENS.includes(pair) && !UNITS.includes(pair),
);

/** Scatters the tags, so that a mistyped number or a guess is no valid anchor. */
function shift(seed: number, number: number): number {
  const mixed = Math.imul(seed ^ number, 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8) % PAIRS.length;
}

/** A tag spells the round in which its line was shown. When the pairs run out it grows, and so never repeats. */
export function anchorFor(seed: number, number: number, round: number): string {
  let anchor = `${number}${PAIRS[(shift(seed, number) + round) % PAIRS.length]}`;
  for (let rest = Math.floor(round / PAIRS.length); rest; rest = Math.floor(rest / PAIRS.length)) {
    anchor += PAIRS[rest % PAIRS.length];
  }
  return anchor;
}

export function readAnchor(seed: number, anchor: string): { number: number; round: number } | undefined {
  const number = Number.parseInt(anchor, 10);
  const [first = 0, ...rest] = (anchor.match(/[a-z]{2}/g) ?? []).map((pair) => PAIRS.indexOf(pair));
  const laps = rest.reduceRight((sum, digit) => sum * PAIRS.length + digit, 0);
  const round = laps * PAIRS.length + ((first - shift(seed, number) + PAIRS.length) % PAIRS.length);
  return round >= 0 && anchorFor(seed, number, round) === anchor ? { number, round } : undefined;
}

/** The anchor at the start of a text, such as a whole line as it was shown. */
export const leadingAnchor = (text: string): string | undefined => /^\s*(\d+(?:[a-z]{2})+)(?!\w)/.exec(text)?.[1];
