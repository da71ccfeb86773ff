const OPTION_LINE = /^\s*(?:[-*•]|\(?\w{1,2}[.)]|\*\*\w{1,10}[ .):])\s?/;
const QUESTION_END = /[?？؟](?:[\s*_"'”’)\]\p{Extended_Pictographic}]|\uFE0F)*(?:\([^()]{0,80}\)\.?)?$/u;
const PLEA =
  /(?:^|[.!?]\s+)(?:please (?:confirm|advise|choose|clarify|tell me)|(?:let me know|tell me) (?:which|whether|how|what))\b[^.!]*[.:]?$/i;

/** Whether a reply ends by asking the user something, perhaps with a list of choices beneath. */
export function endsWithQuestion(reply: string): boolean {
  const lines = reply
    .slice(-4000)
    .split("\n")
    .filter((line) => line.trim());
  for (const line of lines.reverse()) {
    if (QUESTION_END.test(line.trimEnd()) || PLEA.test(line.trim())) return true;
    if (!OPTION_LINE.test(line)) return false;
  }
  return false;
}
