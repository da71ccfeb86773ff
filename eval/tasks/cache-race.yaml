prompt: |
  The profile service gets one request for each caller when several ask for the same user at once. Make callers share
  one request. A failure must reach all of them, and must not be remembered.
files:
  src/cache.js: |
    export function cached(load) {
      const values = new Map();
      return async (key) => {
        if (!values.has(key)) values.set(key, await load(key));
        return values.get(key);
      };
    }
  src/profiles.js: |
    import { cached } from "./cache.js";

    export const profiles = (service) => ({ get: cached((id) => service.fetch(id)) });
solution: sed -i 's|await load(key))|load(key).catch((error) => { values.delete(key); throw error; }))|' src/cache.js
hidden: |
  import { profiles } from "./src/profiles.js";
  let calls = 0;
  const { get } = profiles({ fetch: async (id) => (++calls === 1 ? Promise.reject(new Error("down")) : id) });
  assert.deepEqual((await Promise.allSettled([get(1), get(1)])).map(({ status }) => status), ["rejected", "rejected"]);
  assert.deepEqual(await Promise.all([get(1), get(1), get(2)]), [1, 1, 2]);
  await get(1);
  assert.equal(calls, 3);
