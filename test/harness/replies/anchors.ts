/** The anchor of the last row in `shown` whose text is `text`. */
export function anchorOf(shown, text) {
  const rows = [...shown.replaceAll("\\n", "\n").matchAll(/^(\d+[a-z]{2,}) (.*?)(?:"}.*)?$/gm)];
  const anchor = rows.findLast((row) => row[2] === text)?.[1];
  if (!anchor) throw new Error(`No anchored line "${text}" in:\n${shown}`);
  return anchor;
}

export const replace = (pos, lines, end?) => ({ op: "replace", pos, end, lines });
