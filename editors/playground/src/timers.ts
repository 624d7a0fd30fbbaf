// The tab with a timer file, a scenario and what happens.
import { check, type Sentence, simulate } from "duetime";
import { byId, element, prose, showProblems } from "./dom.js";
import { Editor, json } from "./editor.js";

/** A scenario is played on each keystroke, so it has to be short. */
const limits = { listed_firings: 1000 };

export const fields = {
  file: new Editor("file", "Timer file", 'workflow = "Orders"\n\n[timers.wait]\nafter = "2 days"'),
  scenario: new Editor(
    "scenario",
    "Scenario",
    '{"at": "2027-03-01T09:00", "do": "start", "instance": "order-1"}',
    json,
  ),
};

export function render(): void {
  const text = fields.file.value;
  const language = text.trimStart().startsWith("<") ? "bpmn" : "timers";
  const result = simulate(text, fields.scenario.value, { limits });
  // The firings beside each timer then count from the scenario's start, and so match its timeline.
  fields.file.configure({ language, now: result.error ? undefined : result.events[0]?.at });
  showProblems("file", fields.file.problems(check(text, { language }).diagnostics));
  showProblems(
    "scenario",
    result.error === "scenario" ? [{ message: `line ${result.line}: ${result.message}` }] : [],
  );
  byId("outcome").classList.toggle("stale", Boolean(result.error));
  if (result.error) {
    byId("firings").textContent = "waiting for a repair";
    return;
  }
  const count = result.events.filter(({ event }) => event === "fired").length;
  byId("firings").textContent = `${count} firing${count === 1 ? "" : "s"}`;
  byId<HTMLImageElement>("timeline").src = `data:image/svg+xml,${encodeURIComponent(result.svg)}`;
  byId("story").replaceChildren(...result.story.flatMap(tell));
}

function tell({ heading, time, subject, text, tone }: Sentence): HTMLElement[] {
  const cells = [[time ?? ""], [subject], prose(text)].map((cell) => element("span", "", ...cell));
  return [...(heading ? [element("li", "day", heading)] : []), element("li", tone, ...cells)];
}
