// Users' text reaches the page only through `append` and `textContent`, so it stays text.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A text with code in backticks. */
export function prose(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

export interface Problem {
  message: string;
  severity?: string;
  help?: string;
  repair?: () => void;
}

/** Lists the problems under the field of that name. */
export function showProblems(field: string, problems: Problem[]): void {
  const MOST = 5;
  const items = problems
    .slice(0, MOST)
    .map(({ message, severity = "error", help = "", repair }) => {
      const words = element(
        "div",
        "",
        element("strong", "", ...prose(message)),
        element("span", "", ...prose(help)),
      );
      const button = repair && Object.assign(element("button", "", "Fix"), { onclick: repair });
      return element("li", severity, words, button ?? "");
    });
  if (problems.length > MOST) items.push(element("li", "", `and ${problems.length - MOST} more`));
  byId(`${field}-problems`).replaceChildren(...items);
}
