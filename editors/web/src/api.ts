import * as wasm from "../../wasm/pkg/duetime.js";
import { parse, stringify } from "./json.js";
import { requireLoaded } from "./loading.js";
import type {
  Checked,
  Completions,
  Failure,
  Firings,
  Highlight,
  Hint,
  Hover,
  NextOptions,
  Options,
  ScheduleOptions,
  SignatureHelp,
  Simulation,
  Value,
} from "./types.js";

export type * from "./types.js";

/** Finds every error and warning in a text, and an expression's type. */
export function check(text: string, options: Options = {}): Checked {
  return call(options, (given) => wasm.check(source(text), given));
}

/** Evaluates an expression. Without a schema, types come from the context's values. */
export function evaluate(expression: string, options: Options = {}): Value | Failure {
  const answer = call<Value | Failure>(options, (given) =>
    wasm.evaluate(source(expression), given),
  );
  return answer.error || answer.type === "Empty"
    ? answer
    : ({ ...answer, value: exact(answer) } as Value);
}

/** Lists when a duration, date, cycle or cron line fires. */
export function next(timer: string, options: NextOptions = {}): Firings | Failure {
  const { from = options.now, count = 5, ...rest } = options;
  return call({ ...rest, now: from }, (given) => wasm.next(source(timer), whole(count), given));
}

/** Plays a scenario, as JSON Lines or a list of commands, against a timer file or BPMN. */
export function simulate(
  file: string,
  scenario: string | object[],
  options: ScheduleOptions = {},
): Simulation | Failure {
  const lines = Array.isArray(scenario) ? scenario.map(stringify).join("\n") : scenario;
  return call(options, (given) => wasm.simulate(source(file), source(lines), given));
}

/** What may be typed at an offset. */
export function complete(text: string, offset: number, options: Options = {}): Completions {
  return call(options, (given) => wasm.complete(source(text), whole(offset), given));
}

/** What the thing at an offset is. */
export function hover(text: string, offset: number, options: Options = {}): Hover | null {
  return call(onTheMinute(options), (given) => wasm.hover(source(text), whole(offset), given));
}

/** The signatures of the call whose arguments hold an offset. */
export function signature(
  text: string,
  offset: number,
  options: Options = {},
): SignatureHelp | null {
  return call(options, (given) => wasm.signature(source(text), whole(offset), given));
}

/** The parts of a text that have a colour, in order. */
export function highlights(text: string, options: Options = {}): Highlight[] {
  return call(options, (given) => wasm.highlights(source(text), given));
}

/** When each timer of a file would fire if it were armed now, or an expression's value. */
export function hints(text: string, options: Options = {}): Hint[] {
  return call(onTheMinute(options), (given) => wasm.hints(source(text), given));
}

/** The names of all time zones. */
export function zones(): string[] {
  return call({}, wasm.zones);
}

function call<T>(options: ScheduleOptions, run: (options: string) => string): T {
  requireLoaded();
  const asText = (value?: string | object) =>
    value && typeof value === "object" ? stringify(value) : value;
  const { schema, context, now = new Date() } = options;
  const given = JSON.stringify({
    ...options,
    schema: asText(schema),
    context: asText(context),
    now,
  });
  try {
    return JSON.parse(run(given)) as T;
  } catch (cause) {
    throw typeof cause === "string" ? new Error(cause) : cause;
  }
}

/** What is shown in passing reads better without the clock's seconds. */
function onTheMinute({
  now = new Date(new Date().setUTCSeconds(0, 0)),
  ...rest
}: Options): Options {
  return { ...rest, now };
}

function exact({ type, text }: Value): unknown {
  switch (type) {
    case "Integer":
      return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
    case "Boolean":
    case "Object":
    case "List":
      return parse(text);
    default:
      return text;
  }
}

// The bindings would read anything else as an address in wasm's memory.
function source(text: string): string {
  if (typeof text !== "string") throw new TypeError(`a string is needed, not ${typeof text}`);
  return text;
}

function whole(count: number): number {
  if (!Number.isInteger(count) || count < 0)
    throw new RangeError(`${count} is no whole number from 0`);
  return Math.min(count, 2 ** 31);
}
