import { expect, test } from "vitest";
import { saysKeyword } from "./prose.ts";

const fires = (text) => saysKeyword(text, "ultrawork|ulw");

test.each([
  "ulw",
  "ULW: fix it",
  "fix it, ultrawork.",
  "fix it (ulw)",
  '"ulw fix the \\"login\\" test"',
  "it's broken, ulw, and don't stop",
  "```\ncode\n```\r\nulw",
])("fires in %j", (text) => expect(fires(text)).toBe(true));

test.each([
  "bulwark ulw2 my_ulw",
  "open src/ulw/index.ts, ulw.md, .ulw or C:\\ulw",
  "what is /ulw-loop, --ulw or ulw()",
  "what does `ulw` do",
  "```sh\nulw\n```",
  "```\nan unclosed fence, ulw",
  "look:\n\n    ulw\n",
  "> ulw fix it",
  "the docs say \"use ulw here\", 'or ulw' and “ultrawork”",
  '"what does \\"ulw\\" mean"',
  '"ulw" or "ultrawork"',
  "<belay>\nulw\n</belay>",
])("is quiet in %j", (text) => expect(fires(text)).toBe(false));
