prompt: In src/routes.js, `deleteInvoice` must require the role "admin", and `updateOrder` must answer 409 in place of 400 when the record is locked. Change nothing else.
files:
  src/routes.js: |
    export function updateInvoice(user, record) {
      if (!user) {
        return { status: 401 };
      }
      if (!user.roles.includes("staff")) {
        return { status: 403 };
      }
      if (!record) {
        return { status: 400 };
      }
      if (record.locked) {
        return { status: 400 };
      }
      return { status: 200 };
    }

    export function deleteInvoice(user, record) {
      if (!user) {
        return { status: 401 };
      }
      if (!user.roles.includes("staff")) {
        return { status: 403 };
      }
      if (!record) {
        return { status: 400 };
      }
      if (record.locked) {
        return { status: 400 };
      }
      return { status: 200 };
    }

    export function updateOrder(user, record) {
      if (!user) {
        return { status: 401 };
      }
      if (!user.roles.includes("staff")) {
        return { status: 403 };
      }
      if (!record) {
        return { status: 400 };
      }
      if (record.locked) {
        return { status: 400 };
      }
      return { status: 200 };
    }

    export function deleteOrder(user, record) {
      if (!user) {
        return { status: 401 };
      }
      if (!user.roles.includes("staff")) {
        return { status: 403 };
      }
      if (!record) {
        return { status: 400 };
      }
      if (record.locked) {
        return { status: 400 };
      }
      return { status: 200 };
    }

    export function updateUser(user, record) {
      if (!user) {
        return { status: 401 };
      }
      if (!user.roles.includes("staff")) {
        return { status: 403 };
      }
      if (!record) {
        return { status: 400 };
      }
      if (record.locked) {
        return { status: 400 };
      }
      return { status: 200 };
    }
solution: sed -i '21s/staff/admin/; 44s/400/409/' src/routes.js
hidden: |
  import * as routes from "./src/routes.js";
  const both = { roles: ["staff", "admin"] };
  assert.equal(Object.keys(routes).length, 5);
  for (const [name, route] of Object.entries(routes)) {
    const answers = [route(), route({ roles: ["staff"] }, {}), route(both), route(both, { locked: true }), route(both, {})];
    const expected = [401, name === "deleteInvoice" ? 403 : 200, 400, name === "updateOrder" ? 409 : 400, 200];
    assert.deepEqual(answers.map(({ status }) => status), expected, name);
  }
