import { expect, test } from "vitest";
import * as z from "zod";
import { gatewayTool } from "./gateway.ts";
import { inputSchemaOf, runTool } from "./run.ts";

const echo = {
  name: "echo",
  summary: "repeat {text}",
  description: "Repeats.",
  input: z.object({ text: z.string() }),
  execute: async ({ text }) => text,
};
const gateway = gatewayTool([echo], runTool);
const call = async (rest) => (await runTool(gateway, { tool: "echo", ...rest }, { permit: async () => {} })).output;
const text = 'say "a\\b"\n';

test.each([
  ["an object", { args: { text } }],
  ["an object with the unused fields filled in", { args: { text, _json: "" }, help: null }],
  ["JSON text", { args: JSON.stringify({ text }) }],
  ["JSON text in _json", { args: { _json: JSON.stringify({ text }) } }],
  ["fields beside the tool's name", { text }],
])("takes arguments as %s", async (_form, rest) => expect(await call(rest)).toBe(text));

test("help and a wrong call show the arguments, and broken JSON runs nothing", async () => {
  for (const rest of [{ help: true }, { args: "help" }]) expect(await call(rest)).toMatch(/^Repeats.*"text"/s);
  await expect(call({})).rejects.toThrow(/Wrong arguments.*Repeats.*"text"/s);
  await expect(call({ args: '{"text":' })).rejects.toThrow("must be a JSON object");
});

test("`args` is an object that names a property and forbids no other", () => {
  expect(inputSchemaOf(gateway).properties.args).toEqual({ type: "object", properties: { _json: expect.anything() } });
});
