// The tab with an expression and its result.
import { check, evaluate, type Failure, type Options, type Value, zones } from "duetime";
import { byId, type Problem, showProblems } from "./dom.js";
import { Editor, json } from "./editor.js";

export const fields = {
  expression: new Editor("expression", "Expression", "addDays([%CurrentDateTime%], 2)"),
  context: new Editor("context", "Context", '{ "Order": { "Total": 19.99 } }', json),
  schema: new Editor("schema", "Schema", '[variables]\nOrder = "Sales.Order"'),
  now: byId<HTMLInputElement>("now"),
  zone: byId<HTMLInputElement>("zone"),
};

export function setUp(): void {
  byId("zones").append(...zones().map((name) => new Option(name)));
  fields.schema.configure({ language: "schema" });
  byId("present").onclick = () => {
    fields.now.value = "";
    fields.now.dispatchEvent(new Event("input", { bubbles: true }));
  };
}

export function render(): void {
  const [now, zone, context, schema] = [fields.now, fields.zone, fields.context, fields.schema].map(
    ({ value }) => (value.trim() ? value : undefined),
  );
  const problems = {
    clock: thrownBy(() => check("", { now, zone })),
    context: thrownBy(() => context && JSON.parse(context)),
    schema: fields.schema.problems(check(schema ?? "", { language: "schema" }).diagnostics),
  };
  Object.entries(problems).forEach(([field, found]) => showProblems(field, found));
  const isSound = (found: Problem[]) => found.every(({ severity }) => severity === "warning");
  const options: Options = {
    ...(isSound(problems.clock) && { now, zone }),
    ...(isSound(problems.context) && { context }),
    ...(isSound(problems.schema) && { schema }),
  };
  fields.expression.configure({ ...options, hints: false });
  byId<HTMLButtonElement>("present").disabled = !now;

  const text = fields.expression.value;
  const result =
    text.trim() && Object.values(problems).every(isSound) ? evaluate(text, options) : undefined;
  const found = result?.error ? result : check(text, options);
  showProblems("expression", text.trim() ? fields.expression.problems(found.diagnostics) : []);
  showResult(
    result,
    text.trim()
      ? "There is no result until the mistake is repaired."
      : "Type an expression, or pick an example.",
    options,
  );
}

function thrownBy(attempt: () => unknown): Problem[] {
  try {
    attempt();
    return [];
  } catch (cause) {
    return [{ message: (cause as Error).message.replace(/^\w+: /, "") }];
  }
}

function showResult(
  result: Value | Failure | undefined,
  otherwise: string,
  options: Options,
): void {
  const value = result?.error ? undefined : result;
  const isDate = value?.type === "DateTime";
  byId("result").classList.toggle("stale", !value);
  byId("result-type").textContent = value?.type ?? "";
  byId("result-value").textContent = isDate ? value.local : (value?.text ?? otherwise);
  byId("result-note").textContent = isDate ? `${distance(value.text, options)}\n${value.text}` : "";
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
      return count ? [`${count} ${unit}${count > 1 ? "s" : ""}`] : [];
    },
  );
  if (!parts.length) return "now";
  return seconds > 0 ? `in ${parts.join(" ")}` : `${parts.join(" ")} ago`;
}
