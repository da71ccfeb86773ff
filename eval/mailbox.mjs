// The model's end of the relay, which puts a copy of this file in each mailbox.
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";

const LOOK_EVERY_MS = 100;
const HOW = `To answer, run \`node ${process.argv[1]} reply\` with JSON on stdin: text, calls or both.
{"text": "...", "calls": [{"tool": "NAME", "args": {...}}]}`;

const inMailbox = (name) => new URL(name, import.meta.url);
const replyTo = (request) => inMailbox(request.replace("request.txt", "reply.json"));
const oldestOpenRequest = () =>
  readdirSync(inMailbox("."))
    .sort()
    .find((name) => name.endsWith(".request.txt") && !existsSync(replyTo(name)));

function hasEnded() {
  try {
    process.kill(Number(readFileSync(inMailbox("pid"), "utf8")), 0);
    return existsSync(inMailbox("ended"));
  } catch {
    return true;
  }
}

function send(json) {
  const { text = "", calls = [], ...unknown } = JSON.parse(json);
  const isCall = (call) => typeof call?.tool === "string" && typeof call.args === "object";
  const isValid = typeof text === "string" && Array.isArray(calls) && calls.every(isCall);
  if (!isValid || !(text || calls.length) || Object.keys(unknown).length) throw new Error("That is not a reply.");
  const request = readFileSync(inMailbox("shown"), "utf8");
  if (existsSync(replyTo(request))) throw new Error("The request is closed. Run `next` to see the open one.");
  writeFileSync(inMailbox("draft"), json);
  renameSync(inMailbox("draft"), replyTo(request));
}

async function next() {
  while (!hasEnded()) {
    const request = oldestOpenRequest();
    if (request) {
      writeFileSync(inMailbox("shown"), request);
      return `${readFileSync(inMailbox(request), "utf8")}\n\n===== End of request =====\n${HOW}`;
    }
    await delay(LOOK_EVERY_MS);
  }
  return "The run has ended.";
}

try {
  if (process.argv[2] === "reply") send(await text(process.stdin));
  console.log(await next());
} catch (error) {
  console.error(`Nothing was sent. ${error.message}\n${HOW}`);
  process.exitCode = 1;
}
