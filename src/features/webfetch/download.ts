import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once, setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { matchesWildcard } from "../../core/util/text.ts";
import { isPrivate } from "./addresses.ts";

const MAX_MEGABYTES = 5;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Limits {
  privateHosts: string[];
  signal: AbortSignal;
  /** Asked for each address, those of redirects too. Throws to refuse. */
  permit(url: URL): Promise<void>;
}

export interface Download {
  url: URL;
  type: string;
  bytes: Buffer;
}

async function addressesOf({ hostname, host }: URL, { privateHosts, signal }: Limits): Promise<LookupAddress[]> {
  const lookedUp = lookup(hostname.replace(/^\[|\]$/g, ""), { all: true });
  const addresses = await Promise.race([lookedUp, once(signal, "abort").then(() => Promise.reject(signal.reason))]);
  const allowed = privateHosts.some((name) => [hostname, host].some((own) => matchesWildcard(own, name.toLowerCase())));
  if (allowed || !addresses.some(({ address }) => isPrivate(address))) return addresses;
  throw new Error(`${host} is a private address. Only the user can allow it, in webfetch.private_hosts.`);
}

async function open(url: URL, limits: Limits): Promise<IncomingMessage> {
  if (!["http:", "https:"].includes(url.protocol)) throw new Error(`${url} is not an http or https address.`);
  await limits.permit(url);
  const addresses = await addressesOf(url, limits);
  const options = {
    signal: limits.signal,
    agent: false,
    autoSelectFamily: true,
    headers: {
      "user-agent": "Belay",
      accept: "text/markdown, text/html;q=0.9, */*;q=0.8",
      "accept-encoding": "identity",
    },
    // The connection goes to the addresses that were checked, whatever the name means by now.
    lookup: (_name: string, _options: object, found: (error: null, all: LookupAddress[]) => void) =>
      found(null, addresses),
  };
  return new Promise((resolve, reject) =>
    (url.protocol === "https:" ? https : http).get(url, options, resolve).on("error", reject),
  );
}

async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 2 ** 20) throw new Error(`The page is larger than ${MAX_MEGABYTES} MB.`);
    chunks.push(chunk);
  }
  // Some servers compress whatever the request says.
  const encoding = response.headers["content-encoding"] ?? "";
  const unpack = encoding === "br" ? brotliDecompressSync : /gzip|deflate/.test(encoding) ? unzipSync : undefined;
  const body = Buffer.concat(chunks);
  return unpack?.(body, { maxOutputLength: MAX_MEGABYTES * 2 ** 20 }) ?? body;
}

export async function download(first: URL, limits: Limits): Promise<Download> {
  setMaxListeners(0, limits.signal);
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await open(url, limits);
    const { statusCode = 0, statusMessage, headers } = response;
    if (statusCode < 300) return { url, type: headers["content-type"] ?? "text/plain", bytes: await bodyOf(response) };
    response.destroy();
    if (!REDIRECTS.includes(statusCode) || !headers.location)
      throw new Error(`${url} answered ${statusCode} ${statusMessage}.`);
    url = new URL(headers.location, url);
  }
  throw new Error(`${first} redirects more than ${MAX_REDIRECTS} times, last to ${url}.`);
}
