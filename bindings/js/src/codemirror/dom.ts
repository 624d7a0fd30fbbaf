/** An element of the class `cm-duetime-NAME`. Strings become text, never HTML. */
export function element(tag: string, name: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = `cm-duetime-${name}`;
  made.append(...children);
  return made;
}

/** Paragraphs with code in backticks. */
export function prose(text: string): HTMLElement {
  const parts = text
    .split("`")
    .map((part, index) => (index % 2 ? element("code", "code", part) : part));
  return element("div", "prose", ...parts);
}
