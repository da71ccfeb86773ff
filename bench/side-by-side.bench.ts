/**
 * The bare host, two peers and Belay, taking turns in one run: `ROUNDS=3 npm run bench -- side-by-side -t ROW`.
 * Peers are black boxes. Nothing here prints their requests, or reads their files.
 */
import { networkInterfaces } from "node:os";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { editRows, staleAnchorRow } from "./side-by-side/edits.ts";
import { footprintRows, memoryRow } from "./side-by-side/footprint.ts";
import { Rig } from "./side-by-side/rig.ts";
import { runRows } from "./side-by-side/runs.ts";
import { tokenRows } from "./side-by-side/tokens.ts";
import { waitRows } from "./side-by-side/waits.ts";

beforeAll(() =>
  expect(Object.keys(networkInterfaces()), "Use `npm run bench`, which cuts off the network").toEqual(["lo"]),
);
afterAll(() => Rig.closeAll());

describe("footprint:", footprintRows);
describe("runs:", runRows);
describe("tokens:", tokenRows);
describe("waits:", waitRows);
describe("edits:", editRows);
describe("long:", () => {
  staleAnchorRow();
  memoryRow();
});
