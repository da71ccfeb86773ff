/** Of the items with one key, the first stays. */
export function distinctBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const keys = new Set<string>();
  return items.filter((item) => !keys.has(keyOf(item)) && keys.add(keyOf(item)));
}

/** Of the items with one name, the first stays. */
export const distinct = <Item extends { name: string }>(items: Item[]): Item[] => distinctBy(items, ({ name }) => name);
