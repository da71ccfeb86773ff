import { expect, test } from "vitest";
import { asksFor } from "./phrases.ts";

const fired = (text) => (["ultrawork", "team", "hyperplan"] as const).filter((keyword) => asksFor(keyword, text));

test.each([
  ["Team mode: port the parser", ["team"]],
  ["fix this ulw", ["ultrawork"]],
  ["port it in team-mode", ["team"]],
  ["use teammode for this", ["team"]],
  ["hyperplan the migration", ["hyperplan"]],
  ["HPP move us to Postgres", ["hyperplan"]],
  ["move us to Postgres, hpp", ["hyperplan"]],
  ["move us to Postgres ulw hpp", ["ultrawork", "hyperplan"]],
  ["hyperplan-ultrawork: move us", ["ultrawork", "hyperplan"]],
])("%j asks for %j", (text, keywords) => expect(fired(text)).toEqual(keywords));

test.each([
  "ask the team what our team lead wants",
  "add a team mode to the game",
  "team mode is broken in the lobby",
  "don't use team mode",
  "fix it, but don't use ultrawork",
  "what is ulw?",
  "set team_mode.enabled",
  "what does hyperplan do, and what is team mode?",
  "fit a hyperplane to the points",
  "move it from vector.hpp to the hpp file",
  "hpp files are missing",
  "rename them from h to hpp",
])("%j is an ordinary sentence", (text) => expect(fired(text)).toEqual([]));
