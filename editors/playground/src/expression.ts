// The tab with an expression and its result.
import { lineNumbers } from "@codemirror/view";
import { check, evaluate, explain, type Options, type Value, zones } from "duetime";
import { checkContext, json } from "./context.js";
import { byId, counted, element } from "./dom.js";
import { Editor } from "./editor.js";
import { type Problem, showProblems } from "./problems.js";
import type { State } from "./state.js";

/** Stands for what a date field holds but does not give: half a date, or 30 February. */
const NO_DATE = "invalid";

const MOST_PARTS = 100;

const editors = {
  expression: new Editor("expression", "Expression", "addDays([%CurrentDateTime%], 2)"),
  context: new Editor("context", "Context", '{ "Order": { "Total": 19.99 } }', [
    json,
    lineNumbers(),
  ]),
  schema: new Editor("schema", "Schema", '[variables]\nOrder = "Sales.Order"', lineNumbers()),
};
const inputs = { now: byId<HTMLInputElement>("now"), zone: byId<HTMLInputElement>("zone") };

export function setUp(change: (fields: Partial<State>) => void): void {
  byId("zones").append(...zones().map((name) => new Option(name)));
  for (const [field, editor] of Object.entries(editors))
    editor.onEdit = (text) => change({ [field]: text });
  const { now, zone } = inputs;
  zone.oninput = () => change({ zone: zone.value });
  // Half a date sends no `input` event.
  now.oninput = now.onkeyup = () => change({ now: now.validity.badInput ? NO_DATE : now.value });
  byId("present").onclick = () => change({ now: (now.value = "") });
}

export function load(state: State): void {
  for (const field of ["expression", "context", "schema"] as const)
    editors[field].load(state[field]);
  [inputs.now.value, inputs.zone.value] = [state.now, state.zone];
  byId<HTMLDetailsElement>("schema-card").open = Boolean(state.schema);
}

export function render(state: State): void {
  const texts = [state.now, state.zone, editors.context.text, editors.schema.text];
  const [now, zone, context, schema] = texts.map((text) => (text.trim() ? text : undefined));
  const found = {
    clock: [...clockProblems("zone", zone), ...clockProblems("now", now)],
    context: checkContext(context ?? ""),
    schema: check(schema ?? "", { language: "schema" }).diagnostics,
  };
  showProblems("clock", found.clock);
  editors.context.report([], found.context);
  editors.schema.configure({ language: "schema" });
  editors.schema.report(found.schema);
  byId<HTMLButtonElement>("present").disabled = !now;

  const broken = Object.entries(found)
    .filter(([, problems]) => problems.some(({ severity }) => severity === "error"))
    .map(([card]) => card);
  const options: Options = {
    ...(!broken.includes("clock") && { now, zone }),
    ...(!broken.includes("context") && { context }),
    ...(!broken.includes("schema") && { schema }),
  };
  editors.expression.configure({ ...options, hints: false });

  const { text } = editors.expression;
  if (!text.trim()) {
    editors.expression.report([]);
    showParts("", {});
    return showNoResult("Type an expression, or pick an example.");
  }
  const checked = check(text, options).diagnostics;
  const result = broken.length ? undefined : evaluate(text, options);
  const isNew = ({ code }: { code: string }) => checked.every((known) => known.code !== code);
  editors.expression.report(checked, result?.error ? result.diagnostics.filter(isNew) : []);
  showParts(result ? text : "", options);
  if (result && !result.error) showResult(result, options);
  else showNoResult(`There is no result until the ${broken[0] ?? "expression"} is repaired.`);
}

function clockProblems(field: "now" | "zone", value?: string): Problem[] {
  const problem = { severity: "error", show: () => inputs[field].focus() } as const;
  if (field === "now" && value === NO_DATE) {
    const help = "give a day that exists and a time of day, or use the present";
    return [{ ...problem, message: "Now is not a whole date and time", help }];
  }
  try {
    check("", { [field]: value });
    return [];
  } catch (cause) {
    return [{ ...problem, message: (cause as Error).message.replace(/^\w+: /, "") }];
  }
}

function showNoResult(why: string): void {
  byId("result").classList.add("stale");
  byId("result-value").textContent = why;
  byId("result-type").textContent = byId("result-note").textContent = "";
}

function showResult(value: Value, options: Options): void {
  const isBlank = !value.text.trim();
  const isDate = value.type === "DateTime";
  byId("result").classList.remove("stale");
  byId("result-type").textContent = value.type;
  byId("result-value").textContent = isDate
    ? value.local
    : isBlank
      ? `'${value.text}'`
      : value.text;
  byId("result-note").textContent = isDate
    ? `${distance(value.text, options)}\n${value.text}`
    : isBlank
      ? `a text of ${counted(value.text.length, "character")}`
      : "";
}

/** What led to the result, or to the failure. */
function showParts(source: string, options: Options): void {
  const explained = explain(source, options);
  const whole = source.trim().length;
  const parts =
    "parts" in explained ? explained.parts.filter((it) => it.end - it.start < whole) : [];
  const outermost = parts[0]?.depth ?? 0;
  const rows = parts.slice(0, MOST_PARTS).map(({ start, end, depth, brief }) => {
    const part = element("code", "", source.slice(start, end).replace(/\s+/g, " "));
    part.style.marginLeft = `${Math.min(depth - outermost, 8)}em`;
    return element("li", "", part, element("span", "", brief));
  });
  byId("parts").replaceChildren(...rows);
  byId("explanation").hidden = !rows.length;
}

/** `in 1 day 23 hours`, in elapsed time, so that a short or a long day shows. */
function distance(instant: string, { now, zone }: Options): string {
  const present = evaluate("[%CurrentDateTime%]", { now, zone }) as Value;
  const seconds = Math.round((Date.parse(instant) - Date.parse(present.text)) / 1000);
  let left = Math.abs(seconds);
  const parts = Object.entries({ day: 86400, hour: 3600, minute: 60, second: 1 }).flatMap(
    ([unit, length]) => {
      const count = Math.floor(left / length);
      left %= length;
      return count ? [counted(count, unit)] : [];
    },
  );
  if (!parts.length) return "now";
  return seconds > 0 ? `in ${parts.join(" ")}` : `${parts.join(" ")} ago`;
}
