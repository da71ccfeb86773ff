// A language server for which each line that holds "bad" is an error. Its argument says how it misbehaves.
import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { createMessageConnection } from "vscode-jsonrpc/node";

const mode = process.argv[2];
const rpc = createMessageConnection(process.stdin, process.stdout);
const texts = new Map();
const inHome = (name) => join(process.env.HOME, name);
const pushes = ["push", "unversioned", "silent"].includes(mode);

const range = (line, from, to) => ({ start: { line, character: from }, end: { line, character: to } });
const errorsIn = (text) =>
  text
    .split("\n")
    .flatMap((line, at) => (line.includes("bad") ? { range: range(at, 0, 1), message: "It is bad" } : []));

function changed({ uri, version }, text) {
  const earlier = texts.get(uri);
  texts.set(uri, text);
  const publish = (about, version) =>
    rpc.sendNotification("textDocument/publishDiagnostics", { uri, version, diagnostics: errorsIn(about) });
  if (mode === "unversioned") setTimeout(publish, 400, text);
  if (mode !== "push") return;
  publish(earlier ?? "", version - 1);
  setTimeout(publish, 200, text, version);
}

if (mode === "broken") {
  console.error("No licence key.");
  process.exit(3);
}
if (mode === "parent") spawn("sleep", ["1000"], { detached: true, stdio: "ignore" });

rpc.onRequest("initialize", () => ({ capabilities: { diagnosticProvider: pushes ? undefined : {} } }));
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => changed(textDocument, textDocument.text));
rpc.onNotification("textDocument/didChange", ({ textDocument, contentChanges }) =>
  changed(textDocument, contentChanges[0].text),
);
rpc.onRequest("textDocument/diagnostic", async ({ textDocument }) => {
  const items = errorsIn(texts.get(textDocument.uri));
  if (mode === "failing") throw new Error("Out of memory.");
  while (existsSync(inHome("hold"))) await delay(20, writeFileSync(inHome("asked"), ""));
  return mode === "empty" ? null : { kind: "full", items };
});
// The new name is the path of a second file to change.
rpc.onRequest("textDocument/rename", ({ textDocument: { uri }, newName }) => {
  const edits = [{ range: range(0, 0, 3), newText: "new" }];
  return { changes: { [uri]: edits, [new URL(newName, uri).href]: edits } };
});
rpc.listen();
