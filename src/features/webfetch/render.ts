import { MIMEType } from "node:util";
import { htmlToMarkdown } from "@mdream/js";
import type { Download } from "./download.ts";

const TEXT = /^text\/|json$|xml$|javascript$|yaml$|toml$/;

export function render({ url, type, bytes }: Download, format: "markdown" | "text" | "html"): string {
  const { essence, params } = new MIMEType(type);
  if (!TEXT.test(essence)) throw new Error(`${url} is ${essence}, not text.`);
  const text = new TextDecoder(params.get("charset") ?? undefined).decode(bytes);
  if (format === "html" || !essence.includes("html")) return text;
  return htmlToMarkdown(text, { origin: url.href, format }).trim();
}
