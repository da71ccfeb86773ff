const NOT_PROSE = [
  /^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))/gm,
  /<(belay|system-reminder)[ >][\s\S]*?(?:<\/\1>|$)/g,
  /^[ \t]*>.*$/gm,
  /(?<=\n\r?\n)(?:(?: {4}|\t).*(?:\r?\n|$))+/g,
  /(`{1,3})[^`]+\1/g,
  /"[^"]*"|“[^“”]*”|«[^«»]*»|‘[^‘’\n]*’/g,
  /(?<![\p{L}\p{N}])'[^'\n]*'(?![\p{L}\p{N}])/gu,
];

/** What the user says in their own voice: the message without code and quotations. */
function prose(message: string): string {
  // `opencode run` puts quotes of its own around a message, and escapes those inside.
  const wrapped = /^\s*"((?:[^"\\]|\\[\s\S])*)"\s*$/.exec(message)?.[1];
  const text = wrapped?.replaceAll('\\"', '"') ?? message;
  return NOT_PROSE.reduce((rest, pattern) => rest.replace(pattern, " "), text);
}

/** Whether the user wrote one of `words` (a regular expression) as a word, not as part of a path, name or flag. */
export function saysKeyword(message: string, words: string): boolean {
  const word = new RegExp(String.raw`(?<![\p{L}\p{N}_/\\.@$#=-])(?:${words})(?![\p{L}\p{N}_/\\(=@-]|[.:]\w)`, "iu");
  return word.test(message) && word.test(prose(message));
}
