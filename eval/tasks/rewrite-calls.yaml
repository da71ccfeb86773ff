prompt: |
  `request(method, url, body)` in src/http.js now takes `(url, { method, body })`. Update every call under src/, with a
  structural rewrite if you have a tool for that. Leave strings, comments and other functions of that name alone.
files:
  src/http.js: |
    export const request = (url, { method, body }) => `${method} ${url} ${JSON.stringify(body)}`;
  src/users.js: |
    import { request } from "./http.js";

    export const create = (name) => request("POST", "/users", { name, tags: ["a", "b"] });
    export const rename = (id, name) =>
      request(
        "PATCH",
        ["/users", id].join("/"),
        { name }
      );
  src/orders.js: |
    import { request } from "./http.js";

    export const HINT = 'Version 1 used request("GET", url, null)';
    export const place = (items) => request("POST", "/orders", items.slice(0, 2));
    export const cancel = (id) => request("DELETE", `/orders/${id}`, null);
  src/jobs.js: |
    import { request } from "./http.js";

    export const lock = (locks) => locks.request("jobs", "shared", 5);
    export const retry = (id) => request("PUT", `/jobs/${id}`, request("GET", "/token", null));
solution: |
  sed -i 's|request("POST", "/users", \(.*\));|request("/users", { method: "POST", body: \1 });|; /"PATCH",/d; s|{ name }$|{ method: "PATCH", body: { name } }|' src/users.js
  sed -i -E 's|=> request\(("[A-Z]+"), ([^,]+), (.*)\);|=> request(\2, { method: \1, body: \3 });|; s|request\("GET", "/token", null\)|request("/token", { method: "GET", body: null })|' src/orders.js src/jobs.js
hidden: |
  import { lock, retry } from "./src/jobs.js";
  import { cancel, HINT, place } from "./src/orders.js";
  import { create, rename } from "./src/users.js";
  assert.deepEqual([create("A"), rename(1, "B"), place([1, 2, 3]), cancel(4), retry(5)], [
    'POST /users {"name":"A","tags":["a","b"]}', 'PATCH /users/1 {"name":"B"}', "POST /orders [1,2]",
    "DELETE /orders/4 null", 'PUT /jobs/5 "GET /token null"',
  ]);
  assert.deepEqual(lock({ request: (...args) => args }), ["jobs", "shared", 5]);
  assert.equal(HINT, 'Version 1 used request("GET", url, null)');
