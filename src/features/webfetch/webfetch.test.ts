import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { runTool } from "../../core/tools/run.ts";
import { isPrivate } from "./addresses.ts";
import { webfetch } from "./index.ts";

async function serve(answer) {
  const seen = [];
  const server = createServer((request, reply) => {
    seen.push(request.url);
    answer(request.url, reply);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, seen };
}

function fetcher(private_hosts, permit = async (_request) => {}) {
  const [tool] = webfetch.setup({ host: { can: { lacksWeb: true } } }, { webfetch: { private_hosts } }).tools;
  return async (url, more = {}) =>
    (await runTool(tool, { url, ...more }, { signal: new AbortController().signal, permit })).output;
}

const page = (reply, type, body) => reply.writeHead(200, { "content-type": type }).end(body);

test("gives a page in each format and in its own charset, and other text as it is", async () => {
  const html = '<script>hidden()</script><h1>Café</h1><p>See <a href="/next">this</a></p>';
  const site = await serve((path, reply) =>
    path === "/data"
      ? page(reply, "application/json", '{"a":"<b>"}')
      : page(reply, "text/html; charset=ISO-8859-1", Buffer.from(html, "latin1")),
  );
  const fetch = fetcher(["localhost", site.host]);
  expect(await fetch(site.url)).toBe(`# Café\n\nSee [this](${site.url}/next)`);
  expect(await fetch(site.url, { format: "text" })).toBe("Café\n\nSee this");
  expect(await fetch(site.url, { format: "html" })).toBe(html);
  expect(await fetch(`http://localhost:${site.port}/data`)).toBe('{"a":"<b>"}');
});

test("unpacks a page that comes compressed unasked, within the size limit", async () => {
  const site = await serve((path, reply) =>
    reply.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(path === "/" ? "Hello" : Buffer.alloc(6e6))),
  );
  expect(await fetcher([site.host])(site.url)).toBe("Hello");
  await expect(fetcher([site.host])(`${site.url}/large`)).rejects.toThrow("larger than");
});

test("keeps to its limits of size, time and redirects, and names other faults", async () => {
  const answers = {
    "/large": (reply) => page(reply, "text/plain", Buffer.alloc(5 * 2 ** 20 + 1)),
    "/slow": (reply) => reply.writeHead(200).write("start"),
    "/loop": (reply) => reply.writeHead(302, { location: "/loop" }).end(),
    "/gone": (reply) => reply.writeHead(404).end(),
    "/image": (reply) => page(reply, "image/png", "x"),
  };
  const site = await serve((path, reply) => answers[path](reply));
  const fetch = fetcher([site.host]);
  await expect(fetch(`${site.url}/large`)).rejects.toThrow("larger than 5 MB");
  await expect(fetch(`${site.url}/slow`, { timeout: 0.1 })).rejects.toThrow("within 0.1 s");
  await expect(fetch(`${site.url}/loop`)).rejects.toThrow("more than 10 times");
  await expect(fetch(`${site.url}/gone`)).rejects.toThrow("404");
  await expect(fetch(`${site.url}/image`)).rejects.toThrow("not text");
  await expect(fetch(`ftp://${site.host}/`)).rejects.toThrow("not an http");
});

test("connects to no private address that is not allowed, by name, number or redirect", async () => {
  const closed = await serve((_, reply) => reply.end("secret"));
  const open = await serve((_, reply) => reply.writeHead(307, { location: closed.url }).end());
  for (const url of [closed.url, `http://localhost:${closed.port}`, `http://0x7f.1:${closed.port}`, open.url])
    await expect(fetcher([open.host])(url)).rejects.toThrow("is a private address");
  const ruled = fetcher(["127.0.0.1"], async ({ pattern }) => {
    if (pattern.startsWith(`${closed.url}/`)) throw new Error("Denied.");
  });
  await expect(ruled(open.url)).rejects.toThrow("Denied.");
  expect([open.seen.length, closed.seen]).toEqual([2, []]);
});

test("tells private addresses from public ones", () => {
  const inside = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 255.255.255.255";
  const inside6 = ":: ::1 ::ffff:10.0.0.1 ::ffff:7f00:1 64:ff9b::a00:1 2002:a00:1:: fd00::1 fe80::1";
  expect(`${inside} ${inside6}`.split(" ").filter((address) => !isPrivate(address))).toEqual([]);
  expect(["203.0.113.1", "172.32.0.1", "2001:db8::1", "::ffff:203.0.113.1"].filter(isPrivate)).toEqual([]);
});
