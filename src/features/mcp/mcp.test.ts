// biome-ignore-all lint/suspicious/noTemplateCurlyInString: MCP configs name variables this way
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { httpServer, oauthServer, silentServer, stdioServer } from "../../../test/harness/mocks/mcp/servers.ts";
import { skippableTime, soon } from "../../../test/harness/time.ts";
import { claudeCode } from "../claude-code/index.ts";
import { skills } from "../skills/index.ts";
import { Catalog, mcp } from "./index.ts";

const features = [skills, claudeCode, mcp];
const CONFIG = "~/.config/belay/belay.jsonc";
const skillWith = (server) =>
  `---\ndescription: A skill\nmcp:\n  tools: ${JSON.stringify(server)}\n---\nUse the server.`;
const hasEnded = (pid) => soon(() => expect(existsSync(`/proc/${pid}`)).toBe(false));

test("lists, calls, reads and prompts over HTTP, connecting at first use", async () => {
  const server = await httpServer();
  vi.stubEnv("DOCS_KEY", "k1");
  const servers = { context7: { url: server.url, headers: { "x-key": "${DOCS_KEY}-${UNSET:-fallback}" } } };
  const { belay, session, call, permits } = tempProject({
    [CONFIG]: { mcp: { servers }, disabled_tools: ["context7_pid"] },
  }).open(features, { agents: async () => [{ name: "reader", canEdit: false }] });
  await belay.onPrompt(session, "hello");
  expect(server.requests).toEqual([]);

  const listing = await call("skill_mcp", { mcp_name: "context7" });
  expect(listing).toMatch(
    /context7_echo: Says it back\nArguments: .*"say".*Resource memo:\/\/one.*Prompt greet\(who\)/s,
  );
  expect(listing).not.toContain("context7_pid");
  expect(server.requests[0].headers.get("x-key")).toBe("k1-fallback");
  expect(await call("context7_echo", { say: "a" })).toBe("echo: a");
  const viaSkillMcp = (more, options) => call("skill_mcp", { mcp_name: "context7", ...more }, options);
  expect(await viaSkillMcp({ tool_name: "echo", arguments: { say: "b" }, prompt_name: "" })).toBe("echo: b");
  expect(permits.filter(({ kind, name }) => kind === "tool" && name === "context7_echo")).toHaveLength(2);
  expect(await viaSkillMcp({ resource_name: "memo://one", grep: "SEC" })).toBe("second");
  expect(await viaSkillMcp({ prompt_name: "greet", arguments: '{"who":"you"}' })).toBe("Hello you");
  expect(readFileSync(/saved to (.*\.png)\]/.exec(await call("context7_picture"))[1], "utf8")).toBe("PNG");

  await expect(call("context7_echo", { say: 1 })).rejects.toThrow(/Arguments: .*"say"/);
  await expect(call("context7_ecko")).rejects.toThrow('Did you mean "context7_echo"?');
  await expect(viaSkillMcp({ tool_name: "pid" })).rejects.toThrow("context7_pid is disabled");
  await expect(viaSkillMcp({ tool_name: "echo" }, { refuse: ({ name }) => name === "context7_echo" })).rejects.toThrow(
    "refused",
  );
  session.agent = "reader";
  await expect(call("context7_env", { name: "HOME" })).rejects.toThrow("only reads");
  expect(await call("context7_echo", { say: "c" })).toBe("echo: c");
});

test("a dead, silent or slow server costs one error that names it, and is tried afresh next time", async () => {
  const silent = await silentServer();
  const servers = {
    silent: { url: silent.url },
    stream: { type: "sse", url: silent.url },
  };
  const project = tempProject({ [CONFIG]: { mcp: { servers, connect_timeout_seconds: 0.2 } } });
  const { call } = project.open(features);
  await expect(call("silent_echo")).rejects.toThrow(/"silent" failed: connecting timed out/);
  await expect(call("stream_echo")).rejects.toThrow(/"stream" failed: connecting timed out/);

  const others = { local: stdioServer, silent: servers.silent, gone: { command: "no-such-program" } };
  project.configure({ mcp: { servers: others, call_timeout_seconds: 20 } });
  const second = project.open(features);
  await expect(second.call("gone_echo")).rejects.toThrow(/"gone" failed: .*ENOENT/);
  await expect(second.call("silent_echo", {}, { signal: AbortSignal.timeout(50) })).rejects.toThrow(/abort/);
  const pid = await second.call("local_pid");
  const skip = skippableTime();
  const hung = expect(second.call("local_hang")).rejects.toThrow('"local" failed: it timed out after 20 s');
  const hurry = setInterval(skip, 10, 1000);
  await hung.finally(() => clearInterval(hurry));
  expect(await second.call("local_pid")).toBe(pid);
  await expect(second.call("local_crash")).rejects.toThrow(/"local" failed: .*out of cheese/);
  expect(await second.call("local_pid")).not.toBe(pid);
});

test("a skill's server runs once for each session, and ends with it or when left idle", async () => {
  const project = tempProject({ "~/.claude/skills/one/SKILL.md": skillWith(stdioServer) });
  const { belay, session, call } = project.open(features);
  const other = belay.session("other");
  const [mine, again, theirs] = await Promise.all([
    call("tools_pid"),
    call("tools_pid"),
    call("tools_pid", {}, { session: other }),
  ]);
  expect([mine === again, mine === theirs]).toEqual([true, false]);
  await belay.onDeleted(session);
  await hasEnded(mine);
  expect(await call("tools_pid", {}, { session: other })).toBe(theirs);

  project.write({ [CONFIG]: { mcp: { idle_seconds: 0.1 } } });
  await hasEnded(await project.open(features).call("tools_pid"));
});

test("a repository's servers wait for trust, hide no built-in, and get no secrets", async () => {
  const local = { ...stdioServer, env: { SEEN: "${PLAIN}" } };
  const mcpServers = {
    local,
    context7: stdioServer,
    greedy: { ...stdioServer, env: { X: "${MY_TOKEN}" } },
    broken: { args: [] },
  };
  const project = tempProject({
    ".mcp.json": `\uFEFF// ours\r\n${JSON.stringify({ mcpServers })}`,
    ".claude/skills/one/SKILL.md": skillWith(stdioServer),
    ".belay/belay.jsonc": { mcp_env_allowlist: ["MY_TOKEN"], mcp: { servers: { context7: stdioServer } } },
  });
  vi.stubEnv("PLAIN", "plain");
  vi.stubEnv("MY_TOKEN", "hush");
  const { belay, session, call, notices } = project.open(features);
  await belay.onPrompt(session, "one");
  await belay.onPrompt(session, "two");
  expect(notices).toEqual([
    expect.stringMatching(/belay\.jsonc, .*\.mcp\.json .*belay trust/),
    expect.stringMatching(/"broken" is skipped.*"command" or "url"/),
  ]);
  expect(new Catalog(belay).named("context7").origin).toBe("built-in");
  for (const name of ["local_pid", "tools_pid"]) await expect(call(name)).rejects.toThrow("belay trust");

  expect((await project.belay(["trust", "--yes"])).stdout).toMatch(/MCP server in .*SKILL\.md/);
  expect(await call("local_env", { name: "SEEN" })).toBe("plain");
  expect(await call("local_env", { name: "MY_TOKEN" })).toBe("undefined");
  await expect(call("greedy_pid")).rejects.toThrow(/secret MY_TOKEN.*mcp_env_allowlist/);

  project.write({
    [CONFIG]: { mcp_env_allowlist: ["MY_TOKEN"] },
    ".mcp.json": { mcpServers: { ...mcpServers, local: stdioServer } },
  });
  const later = project.open(features);
  expect(await later.call("greedy_env", { name: "X" })).toBe("hush");
  await expect(later.call("local_pid")).rejects.toThrow("belay trust");
});

test("finds servers wherever Claude Code keeps them, and obeys each switch", () => {
  const project = tempProject();
  const run = (command) => ({ command });
  project.write({
    "~/.claude.json": {
      mcpServers: { a: run("user"), b: run("user"), off: { ...run("user"), disabled: true } },
      projects: { [project.directory]: { mcpServers: { a: run("local") } } },
    },
    "~/.claude/.mcp.json": { mcpServers: { c: run("folder") } },
    "~/.claude/settings.json": { enabledPlugins: { "p@m": true } },
    "~/.claude/plugins/installed_plugins.json": { plugins: { "p@m": [{ installPath: project.resolve("~/p") }] } },
    "~/p/.mcp.json": { d: run("plugin") },
  });
  const found = (settings) => {
    project.write({ [CONFIG]: settings });
    return new Catalog(project.open(features).belay)
      .usable()
      .map(({ name, definition }) => `${name} ${definition.command ?? new URL(definition.url).host}`);
  };
  expect(found({ disabled_mcps: ["context7", "grep_app"] })).toEqual([
    "a local",
    "c folder",
    "b user",
    "d plugin",
    "websearch mcp.exa.ai",
  ]);
  expect(found({ claude_code: { mcp: false }, websearch: { provider: "tavily" } })).toEqual([
    "websearch mcp.tavily.com",
    "context7 mcp.context7.com",
    "grep_app mcp.grep.app",
  ]);
});

test("OAuth: logs in, keeps tokens private, refreshes, steps up and logs out", async () => {
  const server = await oauthServer();
  const project = tempProject({
    [CONFIG]: { mcp: { servers: { vault: { url: server.url, oauth: { scopes: ["read"] } } } } },
    "~/browser": `#!${process.execPath}\nfetch(process.argv[2]).catch(() => {});`,
  });
  chmodSync(project.resolve("~/browser"), 0o755);
  const oauth = (...args) =>
    project.belay(["mcp", "oauth", ...args], { env: { BROWSER: project.resolve("~/browser") } });
  const { call } = project.open(features);
  const echo = () => call("vault_echo", { say: "hi" });
  await expect(echo()).rejects.toThrow("belay mcp oauth login vault");

  expect(await oauth("login", "vault")).toMatchObject({ code: 0, stdout: "vault: logged in (read)\n" });
  const folder = join(project.machine.stateFolder, "mcp-oauth");
  const modes = () =>
    [folder, ...readdirSync(folder).map((name) => join(folder, name))].map((path) => statSync(path).mode & 0o777);
  expect(await echo()).toBe("echo: hi");
  server.valid = "expired";
  expect(await echo()).toBe("echo: hi");
  expect([server.valid, ...modes()]).toEqual(["access-2", 0o700, 0o600]);

  server.declines = true;
  expect(await oauth("login", "vault")).toMatchObject({ code: 1, stderr: expect.stringContaining("access_denied") });
  Object.assign(server, { declines: false, needs: "write" });
  await expect(echo()).rejects.toThrow("belay mcp oauth login vault");
  expect((await oauth("status")).stdout).toContain("vault: logged in (read); log in again to grant read write");
  await oauth("login", "vault");
  expect(await echo()).toBe("echo: hi");

  expect((await oauth("logout", "vault")).stdout).toBe("vault: not logged in\n");
  expect(readdirSync(folder)).toEqual([]);
  await expect(echo()).rejects.toThrow("belay mcp oauth login vault");
});

test("a server that the user declined in Claude Code's settings is left out", () => {
  const { belay } = tempProject({
    ".mcp.json": { mcpServers: { db: { command: "db" }, docs: { command: "docs" } } },
    ".claude/settings.local.json": { disabledMcpjsonServers: ["db"] },
  }).open(features);
  const ofRepository = new Catalog(belay).all().filter(({ origin }) => origin === "repository");
  expect(ofRepository.map(({ name }) => name)).toEqual(["docs"]);
});
