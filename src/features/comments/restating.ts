const FILLER = new Set(
  "a an the to of by from in into on for with and is it its this that we our then now new over through each all up one 1 value variable function method object instance".split(
    " ",
  ),
);

/** Verbs that only read the syntax aloud. */
const SPOKEN: [RegExp, RegExp][] = [
  [/^(?:increment|increase|add)$/, /\+\+|\+=|\+ 1\b|\.(?:push|append)\(/],
  [/^(?:decrement|decrease|subtract)$/, /--|-=|- 1\b/],
  [/^(?:set|assign|initiali[sz]e|declare|define|create|get|store|update|calculate|compute)$/, /[^=!<>]=[^=]/],
  [/^(?:check|whether)$/, /\bif\b/],
  [/^(?:loop|iterate)$/, /\b(?:for|while|forEach)\b/],
  [/^(?:call|invoke|run)$/, /\w\(/],
  [/^(?:log|print|output)$/, /\b(?:console|print|log|echo|fmt\.Print)/],
  [/^(?:import|include)$/, /\b(?:import|require|use|include)\b/],
  [/^zero$/, /\b0\b/],
];

const wordsOf = (text: string): string[] =>
  text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g)?.map((word) => word.toLowerCase()) ?? [];
const stem = (word: string): string => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, "");

/** Whether every word of a comment can be read off the one line of code that it describes. */
export function restatesCode(text: string, code: string): boolean {
  // Symbols mark code that is commented out, a formula or a heading.
  if (!/^[A-Za-z]+(?: \w+)+\.?$/.test(text) || code.length > 200) return false;
  const words = wordsOf(text).filter((word) => !FILLER.has(word));
  const inCode = new Set(wordsOf(code).map(stem));
  const named = words.filter((word) => inCode.has(stem(word)));
  const isSpoken = (word: string): boolean => SPOKEN.some(([verb, syntax]) => verb.test(word) && syntax.test(code));
  // One that opens with a noun labels a field or a section.
  const [verb = ""] = words;
  const actions = code.match(/\w+(?=\()|^\s*(?:return|throw|raise|delete|await|yield)\b/g) ?? [];
  if (!isSpoken(verb) && !actions.some((name) => stem(wordsOf(name)[0] ?? "") === stem(verb))) return false;
  return words.length > 1 && named.length > 0 && words.every((word) => named.includes(word) || isSpoken(word));
}
