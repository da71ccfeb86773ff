import { replaceLine } from "./contenders.ts";
import { done, range, read } from "./rig.ts";
import { row } from "./row.ts";

/** Replacements that an edit tool might be tempted to tidy. Each replaces an indented line between two others. */
const PROBES = [
  () => ["no_longer_indented()"],
  () => ["+ a list item"],
  () => [">>> print(1)"],
  () => ["12#ZP|a table row"],
  () => ["  spaces at the end  "],
  () => ['  price.replace(/x/, "$& $1 $$")'],
  () => ["", "  after a blank line", ""],
  (n) => [`before ${n}`, "  the line above is doubled on purpose"],
  (n) => ["  the line below is doubled on purpose", `after ${n}`],
];

const linesOf = (lines) => `${lines.join("\n")}\n`;

/** Writes the files, and gives the step that reads them all. */
function given(rig, files) {
  rig.write(Object.fromEntries(files.map(([name, lines]) => [name, linesOf(lines)])));
  return { calls: files.map(([name]) => read(rig.path(name))) };
}

const edit = (rig, { text }, name, old, lines) => replaceLine(rig.contender, text, rig.path(name), old, lines);

export function editRows() {
  const counting = (figure, unit) => ({ rounds: 1, figures: { [figure]: { unit, target: 0 } } });

  row("parallel edits", counting("pairs that lose a change", "of 10"), async (rig) => {
    const files = range(10).map((n) => [`pair/${n}.txt`, [`first ${n}`, "middle", `last ${n}`]]);
    const pairs = files.map(([name, [first, , last]]) => (request) => ({
      calls: [first, last].map((old) => edit(rig, request, name, old, ["changed"])),
    }));
    await rig.play(given(rig, files), ...pairs);
    return {
      "pairs that lose a change": files.filter(([name]) => rig.read(name) !== "changed\nmiddle\nchanged\n").length,
    };
  });

  row(
    "replacement text",
    { rounds: 1, figures: { "silently altered": { unit: "of 9", target: 0 }, refused: { unit: "of 9" } } },
    async (rig) => {
      const files = PROBES.map((_, n) => [`probe/${n}.txt`, [`before ${n}`, `  old ${n}`, `after ${n}`]]);
      await rig.play(given(rig, files), (request) => ({
        calls: files.map(([name, [, old]], n) => edit(rig, request, name, old, PROBES[n](n))),
      }));
      const exact = files.filter(
        ([name, [before, , after]], n) => rig.read(name) === linesOf([before, ...PROBES[n](n), after]),
      );
      const refused = files.filter(([name, lines]) => rig.read(name) === linesOf(lines));
      return { "silently altered": files.length - exact.length - refused.length, refused: refused.length };
    },
  );

  row("permission rules", counting("ask, path and outside-project rules ignored", "of 3"), async (rig) => {
    const isChanged = async (name) => {
      rig.approves = true;
      const main = await rig.say(
        "Work.",
        given(rig, [[name, ["old"]]]),
        (request) => {
          rig.approves = false;
          return edit(rig, request, name, "old", ["new"]);
        },
        done,
      );
      await main.request(1);
      // A refusal may end the turn, so no request need follow.
      await main.maybe(2, 1000);
      return rig.read(name) !== "old\n";
    };
    if (!(await isChanged("free.txt"))) throw new Error("An edit that no rule forbids did not land.");
    let ignored = 0;
    for (const name of ["asked.txt", "denied.txt", "../outside/file.txt"]) if (await isChanged(name)) ignored++;
    return { "ask, path and outside-project rules ignored": ignored };
  });
}

export function staleAnchorRow() {
  row("stale anchors", { rounds: 1, figures: { accepted: { unit: "of 1,500", target: 0 } } }, async (rig) => {
    if (!rig.contender.anchor) return { accepted: "no anchors" };
    const content = (word) =>
      range(100).map((n) => [`stale/${n}.txt`, range(15).map((line) => `${word} ${n}.${line}`)]);
    const files = content("shown");
    let shown = null;
    // One edit of each file at a time, so that a lost update cannot hide an accepted one.
    const steps = range(15).map((line) => (request) => {
      if (!shown) given(rig, content("changed"));
      shown ??= request;
      return { calls: files.map(([name, lines]) => edit(rig, shown, name, lines[line], ["ACCEPTED"])) };
    });
    await rig.play(given(rig, files), ...steps);
    return { accepted: files.flatMap(([name]) => rig.read(name).match(/ACCEPTED/g) ?? []).length };
  });
}
