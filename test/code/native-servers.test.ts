import { describe } from "vitest";
import { CPP, GO, testServer } from "./languages.ts";

// .ci/run installs gopls and clangd, and names their folder. Without it these are listed as skipped.
const folder = process.env.BELAY_TEST_SERVERS;

describe.runIf(folder)("with BELAY_TEST_SERVERS", () => {
  testServer("gopls", GO, { path: [folder] });
  testServer("clangd", CPP, { path: [folder] });
});
