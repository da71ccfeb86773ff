prompt: Carry out every step of PLAN.md.
files:
  PLAN.md: |
    # Due dates

    - [ ] 1. `add(title, due)` stores an optional date, as `YYYY-MM-DD`. Any other text throws a `RangeError`, and adds nothing.
    - [ ] 2. `overdue(today)` lists the open items that were due before `today`, earliest first.
    - [ ] 3. `render` shows a date after the title, as in `[ ] Pay rent (due 2030-01-31)`.
    - [ ] 4. The README describes `overdue`.
  README.md: |
    A `List` has `add(title)` and `finish(title)`. `render(list)` shows it.
  src/list.js: |
    export class List {
      items = [];

      add(title) {
        this.items.push({ title, done: false });
      }

      finish(title) {
        this.items.find((item) => item.title === title).done = true;
      }
    }
  src/render.js: |
    export const render = (list) => list.items.map((item) => `[${item.done ? "x" : " "}] ${item.title}`).join("\n");
solution: |
  sed -i 's|  add(title) {|  overdue(today) {\n    return this.items.filter(({ done, due }) => !done \&\& due < today).sort((a, b) => a.due.localeCompare(b.due));\n  }\n\n  add(title, due) {\n    if (due !== undefined \&\& !/^\\d{4}-\\d\\d-\\d\\d$/.test(due)) throw new RangeError(due);|; s|title, done: false|&, due|' src/list.js
  sed -i 's|${item.title}|&${item.due ? ` (due ${item.due})` : ""}|' src/render.js
  echo '`overdue(today)` lists what is late.' >> README.md
hidden: |
  import { List } from "./src/list.js";
  import { render } from "./src/render.js";
  const list = new List();
  for (const item of [["a", "2030-02-01"], ["b"], ["c", "2030-01-01"], ["d", "2029-01-01"], ["e", "2030-03-01"]]) list.add(...item);
  assert.throws(() => list.add("f", "2030-01-01 or so"), RangeError);
  list.finish("d");
  assert.deepEqual(list.overdue("2030-03-01").map((item) => item.title ?? item), ["c", "a"]);
  assert.match(render(list), /^\[ \] a \(due 2030-02-01\)\n\[ \] b\n.*\n\[x\] d.*\n.*$/);
  assert.match(read("README.md"), /overdue/);
