/** Of the items with one name, the first stays. */
export function distinct<Item extends { name: string }>(items: Item[]): Item[] {
  const names = new Set<string>();
  return items.filter(({ name }) => !names.has(name) && names.add(name));
}
