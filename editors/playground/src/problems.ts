// The list of errors and warnings under a field.
import { byId, element, prose } from "./dom.js";

const MOST = 5;
const DOUBLE_CLICK_MS = 500;

let lastFix = -Infinity;

export interface Problem {
  message: string;
  severity: "error" | "warning";
  help?: string;
  /** Such as `line 17`. */
  place?: string;
  show: () => void;
  repair?: () => void;
}

export function showProblems(field: string, problems: Problem[]): void {
  const items = problems.slice(0, MOST).map(item);
  if (problems.length > MOST) items.push(element("li", "", `and ${problems.length - MOST} more`));
  byId(`${field}-problems`).replaceChildren(...items);
}

function item({ message, severity, help = "", place, show, repair }: Problem): HTMLElement {
  const heading = element("strong", "", place ? `${place}: ` : "", ...prose(message));
  const words = element("button", "words", heading, element("span", "", ...prose(help)));
  words.onclick = show;
  if (!repair) return element("li", severity, words);
  const fix = element("button", "fix", "Fix");
  // By the second click of a double click, the next problem has moved under the pointer.
  // Firefox may count it as a first click, so the time tells too.
  fix.onclick = ({ detail, timeStamp }) => {
    if (detail < 2 && timeStamp - lastFix > DOUBLE_CLICK_MS) repair();
    lastFix = timeStamp;
  };
  return element("li", severity, words, fix);
}
