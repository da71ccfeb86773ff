import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { mockNotifier, Services, TOKEN } from "../../../test/harness/mocks/services.ts";
import { soon } from "../../../test/harness/time.ts";
import { notifications } from "./index.ts";

const USER_CONFIG = "~/.config/belay/belay.jsonc";

async function setUp(settingsFor, file = USER_CONFIG) {
  const services = await Services.start();
  const project = tempProject({ [file]: settingsFor(services) });
  await project.commit();
  const bin = project.resolve("~/bin");
  const desktop = mockNotifier(project.machine, bin);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  function open() {
    const relayed = [];
    const opened = project.open([notifications], {
      relay: async ({ id }, text) => void relayed.push(`${id}: ${text}`),
    });
    async function turn(end, session = opened.session) {
      await opened.belay.onPrompt(session, "do it");
      await opened.belay.gate.turnEnded(session, typeof end === "string" ? { kind: "finished", reply: end } : end);
    }
    return { ...opened, relayed, turn };
  }
  return { services, project, desktop, open };
}

const chatOn = (service, more) => (services) => ({
  openclaw: { enabled: true, replyListener: { ...services.settings(service), ...more } },
});
const webhook = ({ url }) => ({
  openclaw: {
    enabled: true,
    gateways: { hook: { url: `${url}/hook`, headers: { Authorization: TOKEN } } },
    hooks: {
      "session-start": { gateway: "hook" },
      stop: { gateway: "hook", instruction: "{{projectName}} {{status}}" },
    },
  },
});

test("the desktop hears of an end, a question and a failure, but not of a child or an interrupt", async () => {
  const { desktop, open } = await setUp(() => ({}));
  const { belay, session, turn } = open();
  await turn("Child done.", belay.session("child", session));
  await turn({ kind: "aborted" });
  await turn("Made <b>it</b> \x1b[31mred\\n.");
  await turn("Which one?");
  await turn({ kind: "failed", error: "--help" });
  await soon(() => expect(desktop().at(-1)).toContain("failed"));
  await belay.dispose();
  expect(desktop()).toEqual([
    process.platform === "linux" ? "project: done|Made &lt;b&gt;it&lt;/b&gt; red\\\\n." : expect.any(String),
    "project: has a question|Which one?",
    "project: failed|--help",
  ]);
});

test.each([
  { notification: { desktop: false } },
  { notification: { min_turn_seconds: 600 } },
  { disabled_hooks: ["session-notification"] },
])("%j keeps the desktop quiet", async (settings) => {
  const { desktop, open } = await setUp(() => settings);
  const { belay, turn } = open();
  await turn("Done.");
  await belay.dispose();
  expect(desktop()).toEqual([]);
});

test("prompts that wait together give one notice, and one that is answered at once gives none", async () => {
  const { desktop, open } = await setUp(() => ({}));
  const { belay, session } = open();
  for (const id of ["quick", "first", "second"]) {
    await belay.asks.open(belay.session(id, session), id, { kind: "permission", text: `bash ${id}` });
  }
  belay.asks.close("quick");
  await soon(() => expect(desktop()).not.toEqual([]));
  await belay.dispose();
  expect(desktop()).toEqual(["project: needs a permission|bash first"]);
});

test("a webhook gets its events in order through an outage, and a repository's only after trust", async () => {
  const { services, open } = await setUp(webhook, ".belay/belay.jsonc");
  const untrusted = open();
  await untrusted.turn("Done.");
  untrusted.belay.trust.grant(untrusted.belay.config.trustables);
  await untrusted.belay.dispose();
  expect([services.requests, untrusted.notices]).toEqual([[], [expect.stringContaining("belay trust")]]);

  services.faults.push({ path: "/hook", status: 503, headers: { "retry-after": "0.05" } });
  await open().turn("Done.");
  await soon(() => expect(services.requests).toHaveLength(3));
  expect(services.requests.slice(1)).toMatchObject([
    { body: { event: "session-start" }, headers: { authorization: TOKEN } },
    { body: { event: "stop", sessionId: "main2", text: "project finished", message: "Done." } },
  ]);
});

test("a webhook that never answers holds up no turn, and one that redirects is not followed", async () => {
  const { services, open } = await setUp((services) => {
    const settings = webhook(services);
    settings.openclaw.gateways.silent = { url: `${services.url}/silent`, timeout: 300 };
    settings.openclaw.hooks["session-start"].gateway = "silent";
    return settings;
  });
  services.faults.push(
    { path: "/silent", hang: true },
    { path: "/hook", status: 307, headers: { location: "/other" } },
  );
  const { turn, notices } = open();
  await turn("Done.");
  expect(notices).toEqual([]);
  await soon(() => expect(notices).toHaveLength(2));
  expect(notices).toContainEqual(expect.stringContaining("no answer within 0.3 s"));
  expect(services.requests.map(({ path }) => path).filter((path) => path !== "/silent")).toEqual(["/hook"]);
});

test("a command gets each value as one word of text, however its slot is quoted", async () => {
  const command = `printf '%s\\n' {{message}} "<{{message}}>" '<{{message}}>' > words; cat > body`;
  const { project, open } = await setUp(() => ({
    openclaw: { enabled: true, gateways: { say: { command } }, hooks: { "session.idle": { gateway: "say" } } },
  }));
  const reply = `it's "done" $(touch x) \`touch x\`; * {{prompt}}`;
  await open().turn(reply);
  await soon(() => expect(JSON.parse(project.read("body")).message).toBe(reply));
  expect(project.read("words")).toBe(`${reply}\n<${reply}>\n<${reply}>\n`);
});

test("a plain http address and a misspelt event are named", async () => {
  const { open } = await setUp(() => ({
    openclaw: { enabled: true, gateways: { a: { url: "http://example.invalid" } }, hooks: { stpo: { gateway: "b" } } },
  }));
  const { turn, notices } = open();
  await turn("Done.");
  expect(notices.join("\n")).toMatch(/give an https URL.*Did you mean "stop".*gateway "b"/s);
});

describe.each([
  ["discord", "Discord", "/messages", { retry_after: 0.2 }],
  ["telegram", "Telegram", "/sendMessage", { ok: false, parameters: { retry_after: 0.2 } }],
])("%s", (service, name, path, rateLimited) => {
  test("each reply reaches the session whose notice it answers, once, and only from an allowed user", async () => {
    const { services, open } = await setUp(chatOn(service));
    const posts = services.posts[service];
    const hosts = [open(), open()];
    for (const [index, host] of hosts.entries()) {
      await host.turn("Done.");
      await soon(() => expect(host.belay.store.records("chat-notice").list()).toHaveLength(index + 1));
    }
    services.write(service, "from a stranger", { to: posts[0], from: 666 });
    services.write(service, "not a reply");
    services.write(service, "two", { to: posts[1] });
    services.write(service, "one\x1b[2J", { to: posts[0] });
    const expected = [[`main: [reply from ${name}] one`], [`main2: [reply from ${name}] two`]];
    await soon(() => expect(hosts.map(({ relayed }) => relayed)).toEqual(expected));

    await hosts[0].belay.dispose();
    services.write(service, "too late", { to: posts[0] });
    await soon(() => expect(posts[2].text).toBe("Not passed on. That session is closed."));
    expect(hosts.map(({ relayed }) => relayed)).toEqual(expected);
  });

  test("a rate limit is waited out, and replies past a limit are refused with the reason", async () => {
    const limits = { maxMessageLength: 5, rateLimitPerMinute: 1, includePrefix: false };
    const { services, open } = await setUp(chatOn(service, limits));
    services.faults.push({ path, status: 429, body: rateLimited });
    const posts = services.posts[service];
    const { turn, relayed } = open();
    await turn("Done.");
    await soon(() => expect(posts).toHaveLength(1));
    expect(services.at(path)[1].at - services.at(path)[0].at).toBeGreaterThanOrEqual(190);
    for (const text of ["too long", "one", "two"]) services.write(service, text, { to: posts[0] });
    await soon(() => expect(posts).toHaveLength(3));
    expect(relayed).toEqual(["main: one"]);
    expect(
      posts
        .map(({ text }) => text)
        .sort()
        .join(),
    ).toMatch(/over 5 characters.*limit is 1 /);
  });

  test("a wrong token is reported once and appears nowhere", async () => {
    const { services, project, open } = await setUp(chatOn(service, { [`${service}BotToken`]: "wrong-secret" }));
    const { belay, session, turn, notices } = open();
    await turn("Done.");
    await turn("Done.");
    await soon(() => expect([services.requests.length, notices.length > 0]).toEqual([2, true]));
    const kept = JSON.stringify([
      belay.journal.read(session.id),
      project.read(join("~/.local/state/belay", "belay.log")),
    ]);
    await belay.dispose();
    expect(notices).toEqual([`Cannot notify ${name}: it answered 401.`]);
    expect(kept).toContain("401");
    expect(kept).not.toContain("secret");
  });
});

test("on Discord the agent's words mention nobody and format nothing", async () => {
  const { services, open } = await setUp(chatOn("discord", { discordMention: "<@5>" }));
  await open().turn(`@everyone <@6> [a](b) ${"*".repeat(5000)}`);
  await soon(() => expect(services.posts.discord).toHaveLength(1));
  expect(services.posts.discord[0]).toMatchObject({
    content: expect.stringContaining("<@5> project: done\n\n\\@everyone \\<\\@6\\> \\[a\\](b)"),
    allowed_mentions: { parse: [], users: ["5"], roles: [] },
  });
});
