import { BlockList, isIP } from "node:net";
import type { HostModel } from "../../core/host.ts";

const PRIVATE_RANGES = ["0.0.0.0/8", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"];

/** Where a model runs and whether the user has an account there, from its provider's address and key. */
export function reachOf(id: string, url: unknown, apiKey: unknown): Pick<HostModel, "local" | "keyless"> {
  // Ollama passes its `cloud` models on to its own service.
  return { local: isNearby(String(url)) && !/[:-]cloud$/.test(id), keyless: apiKey === "public" };
}

/** This machine or the user's own network. */
function isNearby(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname } = new URL(url);
  if (hostname.startsWith("[")) return /^\[(?:::1?\]|f[cde])/.test(hostname);
  if (!isIP(hostname)) return /^[^.]+$|\.(?:localhost|local|lan|internal|home\.arpa|ts\.net)$/.test(hostname);
  const ranges = new BlockList();
  for (const [address = "", bits] of PRIVATE_RANGES.map((range) => range.split("/")))
    ranges.addSubnet(address, Number(bits));
  return ranges.check(hostname);
}
