import { expect, test } from "vitest";
import { endsWithQuestion } from "./question.ts";

test.each([
  "Should I go on?",
  "Done so far.\r\n\r\n**Which one do you want?**\r\n",
  "Which database?\n\n- SQLite\n- Postgres",
  "Delete it? (yes/no)",
  "要继续吗？",
  "This drops the table. Please confirm before I go on.",
])("%j asks", (reply) => expect(endsWithQuestion(reply)).toBe(true));

test.each([
  "",
  "Why did it fail? A typo. I fixed it.",
  "Is it fixed?\nYes, it is.",
  "```ts\nlet a = b?\n```",
  "Done:\n- one\n- two",
])("%j does not ask", (reply) => expect(endsWithQuestion(reply)).toBe(false));
