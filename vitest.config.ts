import { defineConfig } from "vitest/config";

/** Imports prompts, scripts and SQL as text, as the build does. */
export const textFiles = {
  name: "text-files",
  transform: (text, id) => (/\.(md|sh|sql)$/.test(id) ? `export default ${JSON.stringify(text)}` : undefined),
};

export default defineConfig({
  plugins: [textFiles],
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: "test/harness/real-hosts/install.ts",
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
