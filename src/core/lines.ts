import type { Line, Tone } from "./feature.ts";

type Run = Line[number];

const inTone =
  (tone: Tone) =>
  (text: string): Run => [text, tone];

export const plain = inTone("plain");
export const strong = inTone("strong");
export const muted = inTone("muted");
