// The tab with a timer file, a scenario and what happens.
import { lineNumbers, type ViewUpdate } from "@codemirror/view";
import { check, type Hint } from "duetime";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { clearOutcome, drawingWidth, showOutcome, showWaiting } from "./outcome.js";
import type { State } from "./state.js";
import type { Job, Played } from "./worker.js";

const file = new Editor(
  "file",
  "Timer file",
  'workflow = "Orders"\n\n[timers.wait]\nafter = "2 days"',
  lineNumbers(),
);
const scenario = new Editor(
  "scenario",
  "Scenario",
  "With no scenario, you see what happens if nobody acts.",
  lineNumbers(),
);

const worker = new Worker("worker.js", { type: "module" });
/** The worker has one job at a time, and skips the texts that are typed meanwhile. */
let isRunning = false;
let shown: Job | undefined;

export function setUp(change: (fields: Partial<State>) => void): void {
  file.onEdit = (text, update) => {
    change({ file: text });
    // An example's scenario says nothing about another file.
    const isExample = EXAMPLES.some(({ fields }) => fields.scenario === scenario.text);
    if (isExample && replacesAll(update)) scenario.replace("");
  };
  scenario.onEdit = (text) => change({ scenario: text });
  worker.onmessage = ({ data }: MessageEvent<Played>) => {
    isRunning = false;
    // Places in an older text would be wrong, and its successor is about to be played.
    if (data.job.file === file.text && data.job.scenario === scenario.text) show(data);
    render();
  };
  worker.onerror = () => showWaiting("the simulation cannot run; reload the page");
  new ResizeObserver(render).observe(byId("outcome"));
}

export function load(state: State): void {
  if (state.file === file.text && state.scenario === scenario.text) return;
  file.load(state.file);
  scenario.load(state.scenario);
  file.configure({ language: languageOf(state.file), hints: [] });
  scenario.configure({ language: "scenario" });
  shown = undefined;
  clearOutcome();
}

export function render(): void {
  const job = { file: file.text, scenario: scenario.text, width: drawingWidth() };
  const isShown = JSON.stringify(job) === JSON.stringify(shown);
  byId("outcome").ariaBusy = String(!isShown);
  if (isShown || isRunning || !job.width) return;
  isRunning = true;
  worker.postMessage(job);
}

function show({ job, result }: Played): void {
  shown = job;
  const language = languageOf(job.file);
  const hints: Hint[] = result.error ? [] : result.hints;
  const played = result.error ? undefined : result.scenario;
  file.configure({ language, hints });
  const inFile = job.file.trim() ? check(job.file, { language }).diagnostics : [];
  const lacking = played === undefined ? [] : result.diagnostics;
  file.report(inFile, lacking);

  const options = { language: "scenario", file: job.file } as const;
  const inScenario = check(job.scenario, options).diagnostics;
  scenario.configure(options);
  scenario.report(inScenario);
  const adopt = byId("adopt");
  adopt.hidden = !played;
  adopt.onclick = () => scenario.replace(played ?? "");

  if (!result.error) showOutcome(result, inScenario.length + lacking.length);
  else if (!job.file.trim()) clearOutcome();
  else if (result.error === "compile") showWaiting("the timer file has an error");
  else showWaiting((job.scenario.trim() ? `line ${result.line}: ` : "") + result.message);
}

function languageOf(text: string): "bpmn" | "timers" {
  return text.trimStart().startsWith("<") ? "bpmn" : "timers";
}

function replacesAll({ changes }: ViewUpdate): boolean {
  let kept = 0;
  changes.iterGaps((_before, _after, length) => (kept += length));
  return kept === 0;
}
