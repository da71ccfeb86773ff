prompt: |
  src/slug.js and src/duration.js are stubs that have nothing to do with each other. Hand each to a sub-agent of its
  own, to be written as its comment says. Then check their work, and export both from src/index.js.
files:
  src/index.js: |
    export const VERSION = "1.0.0";
  src/slug.js: |
    /** Lower case, accents dropped, each run of other characters as one hyphen, none at the ends: "Déjà vu!" is "deja-vu". */
    export function slug(title) {
      throw new Error("Not written yet");
    }
  src/duration.js: |
    /** Seconds in a text such as "1h30m" or "45s". Units come in the order h, m, s. Anything else throws a RangeError. */
    export function seconds(text) {
      throw new Error("Not written yet");
    }
solution: |
  printf '%s\n' 'export const slug = (title) => title.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "";' > src/slug.js
  cat > src/duration.js <<'END'
  export function seconds(text) {
    const [all, h = 0, m = 0, s = 0] = /^(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(text) ?? [];
    if (!all) throw new RangeError(text);
    return h * 3600 + m * 60 + Number(s);
  }
  END
  printf 'export * from "./%s.js";\n' slug duration >> src/index.js
hidden: |
  import { seconds, slug, VERSION } from "./src/index.js";
  assert.deepEqual([slug(" Crème -- Brûlée 2! "), slug("?"), VERSION], ["creme-brulee-2", "", "1.0.0"]);
  assert.deepEqual(["1h30m", "45s", "2h5s"].map((text) => seconds(text)), [5400, 45, 7205]);
  for (const text of ["", "5", "3m1h", "1d"]) assert.throws(() => seconds(text), RangeError);
