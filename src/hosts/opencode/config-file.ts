import { existsSync, readFileSync } from "node:fs";
import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { JsoncError, parseJsonc } from "../../core/config/jsonc.ts";

/** An item of a plugin list, and the string in it that names the plugin. */
export interface Entry {
  item: Node;
  spec: Node;
}

/** One of OpenCode's config files. Each edit gives a new one, with all other bytes as they were. */
export class ConfigFile {
  readonly root?: Node;

  /** `text` has one character for each byte, so that any encoding is written back as it was. */
  constructor(
    readonly file: string,
    readonly text: string = existsSync(file) ? readFileSync(file, "latin1") : "",
  ) {
    const withoutBom = text.replace(/^\xEF\xBB\xBF/, "   ");
    try {
      parseJsonc(withoutBom);
    } catch (error) {
      throw error instanceof JsoncError ? new Error(`${file}:${error.line}: ${error.message}.`) : error;
    }
    this.root = parseTree(withoutBom);
  }

  /** Of a key that is given twice, the host takes the last. */
  at(key: string): Node | undefined {
    return this.root?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  }

  /** An item is a spec, a pair of spec and options, or in OpenCode 2's own `plugins` an object with a `package`. */
  get entries(): Entry[] {
    const items = [this.at("plugin"), this.at("plugins")].flatMap((list) => list?.children ?? []);
    return items.flatMap((item) => {
      const spec = findNodeAtLocation(item, [0]) ?? findNodeAtLocation(item, ["package"]) ?? item;
      return spec.type === "string" ? { item, spec } : [];
    });
  }

  replace(start: number, end: number, text: string): ConfigFile {
    return new ConfigFile(this.file, this.text.slice(0, start) + text + this.text.slice(end));
  }

  /** Adds a last item to an object or array as one run of text, laid out like the item before it. */
  append(container: Node, item: string): ConfigFile {
    const last = container.children?.at(-1);
    const at = last ? endOf(last) : container.offset + 1;
    const indent = last && /\r?\n[ \t]*$/.exec(this.text.slice(container.offset, last.offset))?.[0];
    return this.replace(at, at, (last ? `,${indent ?? " "}` : "") + item);
  }

  /** The reverse of `append`, for an item in any place. Comments around it stay. */
  remove(item: Node): ConfigFile {
    const siblings = item.parent?.children ?? [];
    const before = siblings[siblings.indexOf(item) - 1];
    if (!before) {
      const end = this.pastComma(item);
      return this.replace(item.offset, end, this.text.slice(endOf(item), end).slice(0, -1));
    }
    const start = this.pastComma(before);
    const comments = this.text.slice(start, item.offset);
    return this.replace(start - 1, endOf(item), comments.trim() ? comments : "");
  }

  /** The place after the comma that follows a node, or the node's end if none does. */
  pastComma(node: Node): number {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === "," ? scanner.getPosition() : endOf(node);
  }
}

export const endOf = (node: Node): number => node.offset + node.length;
