// The language of the context's editor.
import { jsonLanguage } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import type { Finding } from "./editor.js";

/** JSON, in the colours of the other editors. */
export const json = [
  jsonLanguage,
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, class: "cm-duetime-key" },
      { tag: tags.string, class: "cm-duetime-string" },
      { tag: tags.number, class: "cm-duetime-number" },
      { tag: [tags.bool, tags.null], class: "cm-duetime-keyword" },
    ]),
  ),
];

/** `JSON.parse` judges, but not every browser says where it stopped. */
export function checkContext(text: string): Finding[] {
  const error = (start: number, end: number, message: string, help: string): Finding[] => [
    { start, end, severity: "error", message, help },
  ];
  try {
    if (!text.trim() || (JSON.parse(text), text.trimStart().startsWith("{"))) return [];
    const help = 'key it by variable name, as in `{ "Order": { "Paid": true } }`';
    return error(0, text.length, "the context must be a JSON object", help);
  } catch {
    const node = jsonLanguage.parser.parse(text).cursor();
    while (!node.type.isError && node.next());
    const start = Math.min(node.from, text.trimEnd().length - 1);
    const help = "look for a missing quote, comma or bracket, or a comma too many";
    return error(start, Math.max(node.to, start + 1), "this is not valid JSON", help);
  }
}
