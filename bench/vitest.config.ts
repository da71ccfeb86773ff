import { defineConfig } from "vitest/config";
import { patience, textFiles } from "../vitest.config.ts";

export default defineConfig({
  plugins: [textFiles],
  test: {
    include: ["bench/*.bench.ts"],
    globalSetup: "test/harness/real-hosts/install.ts",
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 1_800_000,
    ...patience,
  },
});
