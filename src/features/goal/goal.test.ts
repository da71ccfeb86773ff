import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { keywords } from "../keywords/index.ts";
import { Goals, goal, reportOn } from "./index.ts";

const done = { text: "Done." };

function start(files = {}, settings = {}) {
  const project = tempProject(files);
  project.configure(settings);
  const host = project.open([keywords, goal]);
  const { belay, session } = host;
  const stored = () => new Goals(belay).get(session.id);
  /** The model gives these replies in turn, and the last one from then on. */
  const say = (text, ...replies) => {
    host.script(() => (replies.length > 1 ? replies.shift() : replies[0]));
    return host.say(text);
  };
  return {
    ...host,
    project,
    say,
    stored,
    report: () => reportOn(stored()),
    async loop(args, ...replies) {
      const { prompt, notice } = await belay.onCommand(session, belay.kit.commands[0], args);
      return notice ?? say(prompt, ...replies);
    },
    shell: (command) => ({ tool: "bash", args: { command, output: () => project.sh(command) } }),
    write: (path, text) => ({ tool: "write", args: { path, output: () => project.write({ [path]: text }) } }),
  };
}

const update = (args) => ({ tool: "belay", args: { tool: "update_goal", args } });
const propose = (command, number?) => update({ criteria: [{ description: "it works", command, number }] });

test("a check is read as Bash, so it neither passes nor fails by its syntax", async () => {
  const { loop, shell, report } = start({ "env.sh": "FILE=made" });
  await loop('--check "test -f other &> /dev/null" go', done);
  expect(report().checks).toMatchObject([{ passed: false }]);
  await loop('--check "source env.sh && [[ -f $FILE ]]" go', shell("touch made"), done);
  expect(report().verified).toBe(true);
});

test.each([
  ["--check node test.js fix it", undefined],
  ["--check “npm test” fix it", ["npm test"]],
  ["fix it --check pytest", ["pytest"]],
  ["--check=make --check './t.sh -v' fix it", ["make", "./t.sh -v"]],
  ["--checks 'npm test' fix it", undefined],
  ["stop", undefined],
])("/ulw-loop %s", async (args, checks) => {
  const { belay, session, stored } = start();
  await belay.onCommand(session, belay.kit.commands[0], args);
  expect(stored()?.criteria.map(({ command }) => command)).toEqual(checks);
});

test("the user's checks judge the tree that the model's checks leave", async () => {
  const { loop, shell, report } = start();
  await loop('--check "test -f made" go', propose("rm -f made"), shell("touch made"), done);
  expect(report()).toMatchObject({ verified: false, checks: [{ passed: false }, { passed: true }] });
});

test("the report names a test that was changed, whatever a check then does to it", async () => {
  const files = { "a.test.js": "a", "b.test.js": "b", "c.snap": "c" };
  const { loop, shell, write, report } = start(files);
  const format = '--check "date +%N | tee -a a.test.js log; grep -q x b.test.js && echo >> b.test.js" go';
  await loop(format, write("a.test.js", "x"), shell("echo x > b.test.js"), propose("echo new > c.snap"), done);
  expect(report().changedFiles).toEqual(Object.keys(files));
  expect(report().changedCheckFiles).toEqual(Object.keys(files));
});

test("edits count as progress though a check formats them", async () => {
  const { loop, write } = start();
  const rounds = [1, 2, 3, 4, 5].flatMap((n) => [write("a", `${n}`), done]);
  expect((await loop('--check "echo >> a; grep -q 5 a" go', ...rounds)).status).toBe("done");
});

test("a log that grows by itself does not keep empty claims going", async () => {
  const { project, loop, requests } = start();
  const claim = {
    get text() {
      project.write({ "server.log": `${requests.length}` });
      return "Done.";
    },
  };
  expect((await loop("go --check false", claim)).reason).toContain("No progress");
  expect(requests).toHaveLength(4);
});

test("a failing check that the model rewrites is reported, and the goal is not verified", async () => {
  const { loop, shell, report, notices } = start();
  await loop("--check 'true' go", propose("test -f made"), shell("touch other"), propose("test -d .", 2), done);
  expect(report().verified).toBe(false);
  expect(notices.at(-1)).toContain("replaces `test -f made`, which was failing");

  await loop(
    "go",
    propose("tset -f new"),
    propose("test -f new", 1),
    shell("touch new"),
    propose("test -f new", 1),
    done,
  );
  expect(report().verified).toBe(true);
});

test("checks that passed all along do not close a goal on a question, and the report says what they show", async () => {
  const { loop, say, shell, stored, notices } = start();
  expect((await loop("--check 'true' add a store", shell("ls"), { text: "SQLite or Postgres?" })).status).toBe("asked");
  expect(stored().status).toBe("active");
  await say("neither", shell("ls"), done);
  expect(notices.at(-1)).toMatch(/complete, verified.*passed before the work too.*No file changed/s);
});

test("with nobody to ask, a question before any work is sent back", async () => {
  const { belay, session, loop, shell, sent, report } = start();
  belay.claimRun(session.id);
  await loop("--check 'true' add a store", shell("ls"), { text: "SQLite or Postgres?" }, shell("touch store"), done);
  expect(sent).toEqual([expect.stringContaining("Nobody is here")]);
  expect(report().changedFiles).toEqual(["store"]);
});

test("a closing question does not hide a failing check, and the user's answer lifts a block and old results", async () => {
  const { project, loop, say, notices, report } = start();
  await loop('--check "test -f ~/key" go', update({ blocked: "no key" }), { text: "Can you add the key?" });
  expect(notices).toEqual([expect.stringMatching(/goal is not done.*no key/)]);
  await say("soon", { text: "All done! Anything else?" });
  expect(notices.at(-1)).toContain("`test -f ~/key` failed");
  project.write({ "~/key": "" });
  await say("it is there now", done);
  expect(report().verified).toBe(true);
});

test("the user is told of a pause, and a keyword does not drop the paused goal's checks", async () => {
  const { loop, say, shell, stored, notices } = start();
  await loop('--check "test -f made" go', { status: 400 });
  expect(notices.at(-1)).toContain("/ulw-loop resume");
  await say("ulw carry on", shell("ls"), done);
  expect(stored()).toMatchObject({ status: "paused", objective: "go" });
  await loop("continue", shell("touch made"), done);
  expect(stored().status).toBe("complete");
});

test("with ultrawork as the default, small talk is not sent back to work", async () => {
  const { say, requests, notices } = start({}, { default_mode: { ultrawork: true } });
  expect((await say("thanks", { text: "Glad to help. Anything else?" })).status).toBe("done");
  expect([requests.length, notices]).toEqual([1, []]);
});

test("a config file that does not parse cannot drop its checks", async () => {
  const { loop, shell } = start({ ".belay/belay.jsonc": '{ "checks": ["false"' });
  expect((await loop("go", shell("touch made"), done)).reason).toContain("cannot be read");
});
