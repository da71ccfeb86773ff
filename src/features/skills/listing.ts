import { distance } from "fastest-levenshtein";
import { clip } from "../../core/util/text.ts";
import type { Skill } from "./skill.ts";

/** Bytes follow tokens more closely than characters do, across scripts. */
const BUDGET_BYTES = 4000;
const SUMMARY_LENGTHS = [300, 150, 80, 40];
const MAX_RESULTS = 10;

const line = ({ name, description }: Skill, length: number): string => `${name}: ${clip(description, length)}`;

/** The skills within a fixed budget: summaries shrink, then only names remain, then the weakest are left to search. */
export function listing(skills: Skill[]): string {
  for (const length of SUMMARY_LENGTHS) {
    const text = skills.map((skill) => line(skill, length)).join("\n");
    if (Buffer.byteLength(text) <= BUDGET_BYTES) return text;
  }
  let room = BUDGET_BYTES;
  const names = skills.flatMap(({ name }) => {
    room -= Buffer.byteLength(name) + 2;
    return room >= 0 ? name : [];
  });
  const unlisted = skills.length - names.length;
  return `${names.join(", ")}${unlisted ? `, and ${unlisted} more. Search by topic, or pass * for all names.` : ""}`;
}

/** The skills that best fit some words or a misspelt name. A rare word counts for more. */
export function search(skills: Skill[], query: string): string {
  const wanted = query.trim().toLowerCase();
  if (wanted === "*") return skills.map(({ name }) => name).join(", ");
  const scores = new Map<Skill, number>();
  const add = (skill: Skill, points: number): unknown => scores.set(skill, (scores.get(skill) ?? 0) + points);
  for (const word of new Set(wanted.match(/[\p{L}\p{N}]+/gu)?.slice(0, 50))) {
    const stem = word.replace(/(?<=.{4})(ing|ed|s)$/, "");
    const hits = skills.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(stem));
    for (const skill of hits) add(skill, (skill.name.toLowerCase().includes(stem) ? 2 : 1) / hits.length);
  }
  for (const skill of skills) if (distance(wanted, skill.name.toLowerCase()) <= 2) add(skill, 1);
  const best = [...scores].sort(([, a], [, b]) => b - a).slice(0, MAX_RESULTS);
  if (!best.length) return `No skill matches "${clip(query, 100)}". Pass * for all names.`;
  return `No skill has that name. The closest:\n${best.map(([skill]) => line(skill, 300)).join("\n")}`;
}
