import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { reviseByAnchors } from "../src/features/edit/by-anchors.ts";
import { serialize } from "../src/features/edit/document.ts";
import { edit } from "../src/features/edit/index.ts";
import { View } from "../src/features/edit/view.ts";
import { playHistories } from "../test/harness/checks/edit-oracle.ts";
import { workbench } from "../test/harness/in-process/file-tools.ts";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { replace } from "../test/harness/replies/anchors.ts";
import { report, timed } from "./report.ts";

const sources = (folder, extension) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
const realCode = [...sources("node_modules/yaml/dist", ".js"), ...sources("node_modules/zod/src", ".ts")];

test.each([
  [35, 100_000],
  [100, 10_000],
])("histories with %i in 100 lines repeated", (percent, count) => {
  const { valid, stale, refused, wrong, misled } = playHistories(count, percent, 1_000_000);
  const name = `${count} histories, ${percent}% repeated lines`;
  console.log(`${name}: ${valid} valid and ${stale} stale batches`);
  report(`${name}: valid batches refused`, (100 * refused) / valid, { unit: "%", target: 2 });
  report(`${name}: followed a shorter history with the same bytes`, misled.length, { unit: "batches", target: 0 });
  expect(wrong).toEqual([]);
});

for (const [size, target] of [
  [2000, 10],
  [100_000, 200],
]) {
  test.each(["real", "alike"])(`time for ${size} %s lines`, async (kind) => {
    const pool = kind === "real" ? realCode.join("").split("\n") : ["  value += 1;"];
    const text = `${Array.from({ length: size }, (_, n) => pool[n % pool.length]).join("\n")}\nlast\n`;
    const times = { engine: [], "engine after an outside change": [], "whole tool, with diff and fsync": [] };
    const [engine, afterChange, whole] = Object.values(times);
    const bench = workbench([edit], { f: Buffer.from(text).toString("latin1") });
    for (let run = 0; run < 7; run++) {
      for (const [samples, content] of [
        [engine, text],
        [afterChange, `top\n${text}bottom\n`],
      ]) {
        const view = new View(run, () => 0);
        view.sync(Buffer.from(text));
        const edits = [replace(view.anchor(size / 2), ["changed"])];
        samples.push(
          await timed(() => {
            view.sync(Buffer.from(content));
            const { document, origins } = reviseByAnchors(view, edits);
            view.advance(serialize(document), document, origins);
          }),
        );
      }
      const shown = await bench.read("f", { offset: size / 2 + run, limit: 1 });
      whole.push(await timed(() => bench.edit("f", [replace(shown, [`changed ${run}`])])));
    }
    for (const [name, samples] of Object.entries(times)) report(`${size} ${kind} lines, ${name}`, samples, { target });
  });
}

onEachHost((scenario, host) => {
  scenario("tokens to read real files", async (world) => {
    const files = realCode.filter((_, index) => index % 8 === 0).map((text, index) => [`src/${index}.ts`, text]);
    const tokensWith = async (hashline_edit) => {
      world.write({ ...Object.fromEntries(files), ".belay/belay.jsonc": { hashline_edit } });
      world.model.script(...files.map(([path]) => ({ ...host.read(path), inputTokens: 100 })), { text: "Done." });
      await world.desk.stopServer();
      await (await world.chat()).say("read");
      const results = world.model.requests.slice(-files.length).map(({ news }) => news);
      expect(results.every((result) => /^1[a-z]{2} /m.test(result) === hashline_edit)).toBe(true);
      return countTokens(results.join("\n"));
    };
    const share = (100 * (await tokensWith(true))) / (await tokensWith(false));
    report(`${host.name}: tokens to read ${files.length} files, against the host's listing`, share, {
      unit: "%",
      target: 101,
    });
  });
});
