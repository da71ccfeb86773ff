import { defineConfig } from "vitest/config";

/** Imports prompts, scripts and SQL as text, as the build does. */
export const textFiles = {
  name: "text-files",
  transform: (text, id) =>
    /\.(md|sh|sql)$/.test(id)
      ? `/** Limits are for a loaded machine. They cost nothing while the tests pass. */
export const patience = { expect: { poll: { timeout: 60_000, interval: 25 } }, hookTimeout: 120_000 };

export default ${JSON.stringify(text)}`
      : undefined,
};

/** Limits are for a loaded machine. They cost nothing while the tests pass. */
export const patience = { expect: { poll: { timeout: 60_000, interval: 25 } }, hookTimeout: 120_000 };

export default defineConfig({
  plugins: [textFiles],
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: "test/harness/real-hosts/install.ts",
    maxWorkers: 2,
    testTimeout: 240_000,
    ...patience,
  },
});
