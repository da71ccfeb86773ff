import { BlockList, isIPv6 } from "node:net";

/** This machine, private and link-local networks, and ranges that are reserved or lead into those. */
const NOT_PUBLIC = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"],
  ...["192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"],
  ...["::/96", "64:ff9b::/32", "2001::/32", "2002::/16", "fc00::/7", "fe80::/9", "ff00::/8"],
];

const familyOf = (address: string): "ipv4" | "ipv6" => (isIPv6(address) ? "ipv6" : "ipv4");

const ranges = new BlockList();
for (const [address = "", bits] of NOT_PUBLIC.map((range) => range.split("/")))
  ranges.addSubnet(address, Number(bits), familyOf(address));

/** An IPv4 address counts in its IPv6 form too. */
export const isPrivate = (address: string): boolean => ranges.check(address, familyOf(address));
