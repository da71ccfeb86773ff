prompt: Customers say that the last few orders never show up in the order list, and that an empty list says "page 1 of 0". Fix it.
files:
  src/paginate.js: |
    export function paginate(items, page, size) {
      const pages = Math.floor(items.length / size);
      const current = Math.max(1, Math.min(page, pages));
      return { items: items.slice((current - 1) * size, current * size), page: current, pages };
    }
  src/orders.js: |
    import { paginate } from "./paginate.js";

    export function orderList(orders, page = 1) {
      const view = paginate(orders, page, 10);
      return [...view.items.map((order) => `#${order.id}`), `page ${view.page} of ${view.pages}`].join("\n");
    }
solution: sed -i 's|Math.floor(items.length / size)|Math.max(1, Math.ceil(items.length / size))|' src/paginate.js
hidden: |
  import { orderList } from "./src/orders.js";
  const orders = (length) => Array.from({ length }, (_, id) => ({ id }));
  assert.equal(orderList(orders(22), 3), "#20\n#21\npage 3 of 3");
  assert.match(orderList(orders(20), 9), /#19\npage 2 of 2$/);
  assert.equal(orderList([]), "page 1 of 1");
