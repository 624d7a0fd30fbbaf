// What happens in a simulation: a count, the drawing and the story.
import type { Sentence, Simulation } from "duetime";
import { byId, counted, element, prose } from "./dom.js";

const MOST_SENTENCES = 300;

/** The drawing stands in the page, so that its tooltips show, but keeps its styles to itself. */
const drawing = byId("timeline").attachShadow({ mode: "open" });

export function drawingWidth(): number {
  return byId("timeline").clientWidth;
}

export function clearOutcome(): void {
  drawing.replaceChildren();
  byId("story").replaceChildren();
  showWaiting("");
}

/** Dims the last outcome, and says why there is no new one. */
export function showWaiting(why: string): void {
  byId("outcome").classList.add("stale");
  Object.assign(byId("firings"), { className: "badge error" }).replaceChildren(...prose(why));
  byId("firings").hidden = !why;
}

export function showOutcome({ events, story, svg, scenario }: Simulation, problems: number): void {
  const count = (kind: string) => events.filter(({ event }) => event === kind).length;
  const troubles = [
    problems && counted(problems, "problem"),
    count("failed") && counted(count("failed"), "failure"),
    count("incompatible") && counted(count("incompatible"), "conflict"),
  ].filter(Boolean);
  const firings = counted(count("fired"), "firing") + (scenario ? " if nobody acts" : "");
  byId("outcome").classList.remove("stale");
  Object.assign(byId("firings"), {
    className: troubles.length ? "badge warning" : "badge",
    textContent: [firings, ...troubles].join(", "),
    hidden: false,
  });

  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  picture.style.cssText = "display: block; max-width: 100%; height: auto";
  drawing.replaceChildren(picture);
  const told = story.slice(0, MOST_SENTENCES).flatMap(tell);
  const untold = story.length - MOST_SENTENCES;
  if (untold > 0) told.push(element("li", "day", `and ${counted(untold, "more line")}`));
  byId("story").replaceChildren(...told);
}

function tell(sentence: Sentence, index: number, story: Sentence[]): HTMLElement[] {
  const { heading, time, subject, text, tone } = sentence;
  const isRepeated = story[index - 1]?.subject === subject;
  const who = element("span", isRepeated ? "subject repeated" : "subject", time ? subject : "");
  who.title = subject;
  const cells = [element("span", "time", time ?? ""), who, element("span", "", ...prose(text))];
  return [...(heading ? [element("li", "day", heading)] : []), element("li", tone, ...cells)];
}
