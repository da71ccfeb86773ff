import { saysKeyword } from "./prose.ts";

/** After one of these, the words name a thing in the user's project: "add a team mode". */
const NOT_A_THING = String.raw`(?<!\b(?:an?|the|this|that|our|my|your|its|their|no|new|not|without|about|of|is|does|add|implement|fix|disable|(?:don't|not|never) use)\s+|\w's\s+)`;
const NOT_WANTED = String.raw`(?<!\b(?:no|not|without|(?:don['’]t|not|never) use|what(?:['’]s| is| does))\s+)`;
const NOT_A_SUBJECT = String.raw`(?!\s+(?:is|was|has|does|doesn't|isn't|fails|crashes|files?|headers?|and cpp)\b|\s*\?)`;
const BOTH = "(?:hyperplan|hpp)-(?:ultrawork|ulw)|(?:ultrawork|ulw)-(?:hyperplan|hpp)";
/** `hpp` is also a file type, so it counts only at the start of a sentence or beside ultrawork. */
const HPP = String.raw`(?<=(?:^|[.,;:!"\n]|\bulw|\bultrawork)\s{0,4})hpp|hpp(?=\s+(?:ulw|ultrawork)\b)`;

const PHRASES = {
  ultrawork: `(?=ul|h)${NOT_WANTED}(?:ultrawork|ulw|${BOTH})`,
  team: `(?=team)${NOT_A_THING}team[ _-]?mode${NOT_A_SUBJECT}`,
  hyperplan: `(?=hyperplan|hpp|ul)${NOT_A_THING}(?:${BOTH}|hyperplan|${HPP})${NOT_A_SUBJECT}`,
};

export type Keyword = keyof typeof PHRASES;

export const asksFor = (keyword: Keyword, text: string): boolean => saysKeyword(text, PHRASES[keyword]);
