import { expect, test } from "vitest";
import { reachOf } from "./reach.ts";

test("a model is local on this machine or a private network, and nowhere else", () => {
  const isLocal = (host, id = "m") => reachOf(id, `http://${host}:11434/v1`, "key").local;
  const near = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    "192.168.1.4",
    "172.20.0.2",
    "gpu",
    "gpu.local",
    "host.docker.internal",
  ];
  expect(near.filter((host) => !isLocal(host))).toEqual([]);
  expect(
    ["api.example.com", "localhost.example.com", "203.0.113.9", "[2001:db8::1]"].filter((host) => isLocal(host)),
  ).toEqual([]);
  expect(isLocal("localhost", "kimi-k3:cloud")).toBe(false);
  expect(reachOf("m", undefined, "public")).toEqual({ local: false, keyless: true });
});
