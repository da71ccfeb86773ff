prompt: Rename the function `find` of src/users.js to `findUser`, everywhere that it is used or exported. Nothing else changes its name.
files:
  jsconfig.json: '{ "compilerOptions": { "module": "nodenext" }, "include": ["src"] }'
  src/users.js: |
    const users = [{ id: 1, name: "Ada", role: "admin" }, { id: 2, name: "Lin", role: "guest" }];

    export function find(id) {
      return users.find((user) => user.id === id);
    }
  src/products.js: |
    export const find = (sku) => ({ sku });
  src/auth.js: |
    import { find } from "./users.js";

    export const isAdmin = (id) => find(id)?.role === "admin";
  src/greet.js: |
    import * as users from "./users.js";

    export const greet = (id) => (users.find(id) ? `Hello, ${users.find(id).name}` : "Cannot find you");
  src/cart.js: |
    import { find } from "./products.js";
    import { find as owner } from "./users.js";

    export const cart = (id, skus) => ({ owner: owner(id).name, items: skus.map(find) });
  src/index.js: |
    export { isAdmin } from "./auth.js";
    export { cart } from "./cart.js";
    export { greet } from "./greet.js";
    export { find } from "./users.js";
solution: |
  sed -i 's/function find/&User/' src/users.js
  sed -i 's/\bfind\b/findUser/' src/auth.js src/index.js
  sed -i 's/users.find/&User/g; s/find as/findUser as/' src/greet.js src/cart.js
hidden: |
  import * as api from "./src/index.js";
  assert.deepEqual(Object.keys(api), ["cart", "findUser", "greet", "isAdmin"]);
  assert.deepEqual(Object.keys(await import("./src/users.js")), ["findUser"]);
  assert.deepEqual(Object.keys(await import("./src/products.js")), ["find"]);
  assert.deepEqual([api.isAdmin(1), api.greet(2), api.greet(3)], [true, "Hello, Lin", "Cannot find you"]);
  assert.deepEqual(api.cart(1, ["a"]), { owner: "Ada", items: [{ sku: "a" }] });
