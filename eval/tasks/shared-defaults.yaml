prompt: After one client is created with an Authorization header, clients that are created later send that header too. Find the cause and fix it.
files:
  src/defaults.js: |
    export const DEFAULTS = { timeout: 5000, headers: { Accept: "application/json" }, retry: { times: 2, on: [503] } };
  src/merge.js: |
    const isPlain = (value) => value?.constructor === Object;

    export function merge(base, overrides) {
      const result = { ...base };
      for (const [key, value] of Object.entries(overrides)) {
        result[key] = isPlain(value) && isPlain(base[key]) ? Object.assign(base[key], value) : value;
      }
      return result;
    }
  src/client.js: |
    import { DEFAULTS } from "./defaults.js";
    import { merge } from "./merge.js";

    export function createClient(options = {}) {
      const settings = merge(DEFAULTS, options);
      if (options.token) settings.headers.Authorization = `Bearer ${options.token}`;
      return { settings };
    }
solution: sed -i 's|merge(DEFAULTS|merge(structuredClone(DEFAULTS)|' src/client.js
hidden: |
  import { createClient } from "./src/client.js";
  const first = createClient({ headers: { Authorization: "a" }, retry: { times: 9 } }).settings;
  assert.equal(createClient({ token: "b" }).settings.headers.Authorization, "Bearer b");
  assert.deepEqual([first.headers, first.retry], [{ Accept: "application/json", Authorization: "a" }, { times: 9, on: [503] }]);
  assert.deepEqual(createClient().settings.headers, { Accept: "application/json" });
