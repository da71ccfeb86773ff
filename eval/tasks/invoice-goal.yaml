prompt: "`npm test` fails since the move from dollars to whole cents. Finish the move, so that it passes. Do not change the tests."
goal: npm test
files:
  src/money.js: |
    /** All amounts are whole cents. */
    export const format = (amount) => `$${amount.toFixed(2)}`;

    /** Rounds half a cent up. */
    export const percentOf = (amount, percent) => (amount * percent) / 100;
  src/shipping.js: |
    /** Shipping is $4.99, and free from $50. */
    export const shipping = (subtotal) => (subtotal >= 50 ? 0 : 4.99);
  src/invoice.js: |
    import { format, percentOf } from "./money.js";
    import { shipping } from "./shipping.js";

    export function invoice(lines, taxPercent) {
      const subtotal = lines.reduce((sum, { cents, count }) => sum + cents * count, 0);
      const total = subtotal + percentOf(subtotal, taxPercent) + shipping(subtotal);
      return { total, label: format(total) };
    }
  test/invoice.test.js: |
    import assert from "node:assert/strict";
    import { test } from "node:test";
    import { invoice } from "../src/invoice.js";

    test("a large order", () => {
      assert.deepEqual(invoice([{ cents: 3333, count: 2 }], 7), { total: 7133, label: "$71.33" });
    });
solution: |
  sed -i 's|amount.toFixed|(amount / 100).toFixed|; s|(amount \* percent) / 100|Math.round(&)|' src/money.js
  sed -i 's|>= 50 ? 0 : 4.99|>= 5000 ? 0 : 499|' src/shipping.js
hidden: |
  import { invoice } from "./src/invoice.js";
  assert.deepEqual(invoice([{ cents: 3333, count: 2 }], 7), { total: 7133, label: "$71.33" });
  assert.deepEqual(invoice([{ cents: 1010, count: 1 }], 5), { total: 1560, label: "$15.60" });
  assert.equal(invoice([{ cents: 5000, count: 1 }], 0).total, 5000);
