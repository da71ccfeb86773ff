/** Marks text as Belay's own. Nothing inside, such as a check's output, can close the mark or open another. */
export function markOwn(text: string, id?: string): string {
  return `<belay${id ? ` id="${id}"` : ""}>\n${text.replace(/<(?=\/?belay[\s>])/gi, "&lt;")}\n</belay>`;
}

export const isOwnMessage = (text: string): boolean => /^<belay[ >]/.test(text);
