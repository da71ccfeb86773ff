import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { anchorOf, replace } from "../harness/replies/anchors.ts";
import { viaGateway } from "../harness/replies/calls.ts";

const done = { text: "Done." };
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

onEachHost((scenario, host) => {
  const call = (path, args) => ({ tool: "edit", args: { [host.fileArgument]: path, ...args } });
  const edit = (path, ...edits) => call(path, { edits });
  /** A step that replaces the line that was last shown with this text. */
  const change = (path, from, to) => (request) => edit(path, replace(anchorOf(request.text, from), [to]));
  const news = (world) => world.model.requests.map((request) => request.news);

  scenario("edits by anchors from reads and searches, in parallel, and keeps every other byte", async (world) => {
    const numbers = Array.from({ length: 10 }, (_, n) => `n${n}`);
    world.write({
      "real.txt": Buffer.from("\xEF\xBB\xBFone\r\ncaf\xE9\ntwo\r\nlast", "latin1"),
      "many.txt": `${numbers.join("\n")}\n`,
      "sub/found.txt": "hay\n  needle\r\nhay\n",
      "sub/long.txt": `top\n${"x".repeat(3000)}\nbottom\n`,
      "dot.png": Buffer.from(PIXEL, "base64"),
    });
    const [real, link] = ["real.txt", "link.txt"].map((name) => join(world.project, name));
    symlinkSync("real.txt", link);
    chmodSync(real, 0o751);
    world.model.script(
      {
        calls: [
          ...["link.txt", "many.txt", "sub", "dot.png"].map((path) => host.read(path)),
          host.read("sub/long.txt", { offset: 2, limit: 1 }),
          { tool: "grep", args: { pattern: "needle" } },
        ],
      },
      ({ text }) => ({
        calls: [
          edit("link.txt", replace(`${anchorOf(text, "two")} two`, "2\n2b")),
          edit("sub/found.txt", replace(anchorOf(text, "  needle"), ["  pin"])),
          edit("sub/long.txt", replace(/^(2[a-z]{2}) xxx/m.exec(text)[1], ["short"])),
          ...numbers.map((line) => edit("many.txt", replace(anchorOf(text, line), [line, `${line}+`]))),
        ],
      }),
      change("link.txt", "2b", "3"),
      call("link.txt", { oldString: "last", newString: "end" }),
      edit("many.txt", { op: "replace", pos: 3, lines: [] }),
      done,
    );
    await (await world.chat()).say("work");
    expect(world.model.requests[1].news).toContain("bytes that are not UTF-8");
    expect(readFileSync(real, "latin1")).toBe("\xEF\xBB\xBFone\r\ncaf\xE9\n2\r\n3\r\nend");
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o751]);
    expect(world.read("sub/found.txt")).toBe("hay\n  pin\r\nhay\n");
    expect(world.read("many.txt")).toBe(numbers.map((line) => `${line}\n${line}+\n`).join(""));
    const [, listings, edited, , , misuse] = news(world);
    expect(listings).toMatch(/^found\.txt\nlong\.txt$/m);
    expect(listings).toContain("Image read successfully");
    expect(listings).not.toMatch(/ top$| bottom$/m);
    expect(edited).toContain("cut short");
    expect(misuse).toMatch(new RegExp(`Call it like .*${host.fileArgument}.*12ab`));
  });

  scenario("runs the user's formatter, follows its changes, and guards writes", async (world) => {
    world.configureHost({ formatter: { house: { command: ["sh", "format.sh", "$FILE"], extensions: [".ts"] } } });
    world.write({
      "format.sh": `sed -i 's/  */ /g' "$1"; grep -q strict "$1" || sed -i '1i "use strict";' "$1"`,
      "a.ts": "let a = 1;\nlet b = 2;\nlet c = 3;\nlet d = 4;\n",
      "unread.txt": "precious\n",
    });
    world.model.script(
      host.read("a.ts"),
      change("a.ts", "let a = 1;", "let   a = 10;"),
      change("a.ts", "let d = 4;", "let d = 40;"),
      change("a.ts", "let a = 10;", "let a = 100;"),
      host.write("unread.txt", "gone\n"),
      host.shell("cp a.ts edited; echo 'let e;' >> a.ts"),
      host.write("a.ts", "gone\n"),
      host.read("a.ts"),
      host.write("a.ts", "// Updated to use the new counter\nlet counter;\n"),
      done,
    );
    await (await world.chat()).say("work");
    expect(world.read("edited")).toBe('"use strict";\nlet a = 100;\nlet b = 2;\nlet c = 3;\nlet d = 40;\n');
    expect(news(world)[5]).toContain("you have not read it");
    expect(news(world)[7]).toContain("has changed since you read it");
    expect(world.read("unread.txt")).toBe("precious\n");
    expect(world.read("a.ts")).toContain("let counter;");
    expect(news(world)[9]).toMatch(/a\.ts:2 "Updated to use the new counter" narrates/);
  });

  scenario("asks as the host's edit does, with a diff, and can be undone", async (world) => {
    world.configureHost({ permission: { edit: { "*": "ask", "locked/*": "deny" }, external_directory: "ask" } });
    await world.commit({ "a.txt": "old\n", "locked/b.txt": "kept\n", ".env": "KEY=hunter2\n" });
    world.write({ "../outside.txt": "far\n" });
    symlinkSync("locked/b.txt", join(world.project, "way-in.txt"));
    const chat = await world.chat();
    const events = [];
    const unsubscribe = await chat.api.subscribe(
      chat.remote.eventPath,
      (event) => events.push(event),
      () => {},
    );
    const turn = async (steps, ...answers) => {
      world.model.script(...steps, done);
      const settled = chat.say("work");
      const asked = [];
      for (const allow of answers) {
        const { prompt, answer } = await chat.prompted("permission");
        asked.push(prompt.action);
        await answer(allow);
      }
      await settled;
      return asked;
    };
    const swap = (path, oldString) => call(path, { oldString, newString: "changed" });

    expect(await turn([host.read("a.txt"), change("a.txt", "old", "new")], true)).toEqual(["edit"]);
    expect(world.read("a.txt")).toBe("new\n");
    const withDiff = () =>
      events.filter((event) => JSON.stringify(event).includes("-old\\n+new")).map(({ type }) => type);
    await expect.poll(withDiff).toContain(chat.v1 ? "message.part.updated" : "session.tool.success");
    expect(withDiff()).toContain("permission.asked");

    await turn([swap("a.txt", "new")], false);
    await turn([swap("locked/b.txt", "kept"), swap("way-in.txt", "kept")], true);
    expect(await turn([swap("../outside.txt", "far")], false)).toEqual(["external_directory"]);
    expect(await turn([edit(".env", replace("1ab", ["x"]))], false)).toEqual(["read"]);
    await turn([swap(".env", "KEY")], true);
    expect(["a.txt", "locked/b.txt", "../outside.txt"].map(world.read)).toEqual(["new\n", "kept\n", "far\n"]);
    expect(world.model.requests.at(-1).text).not.toContain("hunter2");
    unsubscribe();

    if (chat.v1) {
      const [first] = await chat.api.call("GET", `/session/${chat.id}/message`);
      await chat.api.call("POST", `/session/${chat.id}/revert`, { messageID: first.info.id });
    } else {
      const { data } = await chat.api.call("GET", `/api/session/${chat.id}/context`);
      const messageID = data.find(({ type }) => type === "user").id;
      await chat.api.call("POST", `/api/session/${chat.id}/revert/stage`, { messageID, files: true });
    }
    expect(world.read("a.txt")).toBe("old\n");
  });

  scenario("an edit waits for a write that the user is asked about, and not for one that failed", async (world) => {
    world.configureHost({ permission: { edit: { "*": "allow", "*asked.txt": "ask" } } });
    world.write({ "asked.txt": "one\n", "a.txt": "one\n" });
    const swap = (path, oldString) => call(path, { oldString, newString: "edited" });
    // Without its content, the write fails in the host.
    const failing = { tool: "write", args: { [host.fileArgument]: "a.txt" } };
    world.model.script(
      { calls: [host.read("asked.txt"), host.read("a.txt")] },
      { calls: [failing, swap("a.txt", "one")] },
      { calls: [host.write("asked.txt", "one\ntwo\n"), swap("asked.txt", "one")] },
      done,
    );
    const chat = await world.chat();
    const settled = chat.say("work");
    const prompts = [await chat.prompted("permission"), await chat.prompted("permission")];
    for (const { answer } of prompts) await answer(true);
    await settled;
    expect(["a.txt", "asked.txt"].map(world.read)).toEqual(["edited\n", "edited\ntwo\n"]);
  });

  scenario("loses no change between two processes, and trusts no old anchor after a restart", async (world) => {
    const lines = ["left", "right"].flatMap((side) => Array.from({ length: 10 }, (_, n) => `${side} ${n}`));
    world.write({ "f.txt": `${lines.join("\n")}\n` });
    const hasRead = ({ news }) => news.includes("left 0\n") && !news.includes("Edited");
    world.model.script(async (request) => {
      const side = /work (left|right)/.exec(request.text)[1];
      if (!request.text.includes("left 0")) return host.read("f.txt");
      if (!hasRead(request)) return done;
      await world.model.request((other) => other !== request && hasRead(other));
      const own = lines.filter((line) => line.startsWith(side));
      return { calls: own.map((line) => edit("f.txt", replace(anchorOf(request.text, line), [line, `${line}+`]))) };
    });
    const chat = await world.chat();
    await Promise.all([chat.say("work left"), world.startRun(["work right"]).done]);
    expect(world.read("f.txt")).toBe(lines.map((line) => `${line}\n${line}+\n`).join(""));

    const old = anchorOf(
      world.model.requests.find((request) => hasRead(request) && request.text.includes("work left")).news,
      "left 0",
    );
    await world.desk.stopServer();
    world.write({ "f.txt": "new\n" });
    world.model.script(
      host.read("f.txt"),
      edit("f.txt", replace(old, ["wrong"])),
      change("f.txt", "new", "right"),
      done,
    );
    await (await world.chat(chat.id)).say("again");
    expect(news(world).at(-2)).toContain("not a current anchor");
    expect(world.read("f.txt")).toBe("right\n");
  });

  scenario("leaves a model its patch tool or its plain listing, as set", async (world) => {
    world.configureHost({}, ["m", "gpt-5", "gpt-5-mini", "small"]);
    world.write({
      ".belay/belay.jsonc": { hashline_edit: { "mock/sm*": false, "gpt-5-mini": true } },
      "a.py": "a = 1\n",
    });
    const play = async (id, step) => {
      world.model.script(host.read("a.py"), step, done);
      await (await world.chat()).say("work", { model: { provider: "mock", id } });
      return world.model.requests.slice(-2);
    };
    const patch = host.name === "opencode-1" ? "apply_patch" : "patch";
    const patchText =
      "*** Begin Patch\n*** Update File: a.py\n@@\n-a = 1\n+# ... rest of the code\n+a = 2\n*** End Patch";
    const [patching, patched] = await play("gpt-5", { tool: patch, args: { patchText } });
    expect(patched.news).toContain("stands in for omitted code");
    expect(patching.news).toContain("1: a = 1");
    expect(patching.tools).not.toContain("edit");
    const [plain] = await play("small", call("a.py", { oldString: "a = 2", newString: "a = 3" }));
    expect(plain.news).toContain("2: a = 2");
    await play("gpt-5-mini", (request) => viaGateway("edit_lines", change("a.py", "a = 3", "a = 4")(request).args));
    expect(world.read("a.py")).toContain("a = 4");
  });
});
