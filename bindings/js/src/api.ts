// All that the package does.
import type * as answers from "./answers.js";
import { stringify } from "./json.js";
import { ask } from "./module.js";
import type { Firings, NextOptions, Options, Simulation } from "./types.js";

export * from "./expressions.js";
export { Calendar, Runtime } from "./handles.js";

/** Lists when a duration, date, cycle or cron line fires. */
export function next(timer: string, options: NextOptions = {}): Firings | answers.Failure {
  const { from = options.now, count, ...rest } = options;
  const query = { ...rest, now: from, count: count === undefined ? count : whole(count) };
  return ask("next", timer, query);
}

/** Plays a scenario, as JSON Lines or a list of commands, against a timer file or BPMN. */
export function simulate(
  file: string,
  scenario?: string | object[],
  options: Options = {},
): Simulation | answers.Failure {
  const lines = Array.isArray(scenario) ? scenario.map(stringify).join("\n") : scenario;
  const query = { ...options, scenario: lines };
  return ask("simulate", file, query);
}

/** What may be typed at an offset. */
export function complete(text: string, offset: number, options: Options = {}): answers.Completions {
  return ask("complete", text, at(offset, options));
}

/** What the thing at an offset is. */
export function hover(text: string, offset: number, options: Options = {}): answers.Hover | null {
  return ask("hover", text, at(offset, onTheMinute(options)));
}

/** The signatures of the call whose arguments hold an offset. */
export function signature(
  text: string,
  offset: number,
  options: Options = {},
): answers.SignatureHelp | null {
  return ask("signature", text, at(offset, options));
}

/** The parts of a text that have a colour, in order. */
export function highlights(text: string, options: Options = {}): answers.Highlight[] {
  return ask("highlights", text, options);
}

/** When each timer of a file would fire if it were armed now, or an expression's value. */
export function hints(text: string, options: Options = {}): answers.Hint[] {
  return ask("hints", text, onTheMinute(options));
}

function at(offset: number, options: Options): Options & { offset: number } {
  return { ...options, offset: whole(offset) };
}

/** What is shown in passing reads better without the clock's seconds. */
function onTheMinute({
  now = new Date(new Date().setUTCSeconds(0, 0)),
  ...rest
}: Options): Options {
  return { ...rest, now };
}

function whole(count: number): number {
  if (!Number.isInteger(count) || count < 0)
    throw new RangeError(`${count} is no whole number from 0`);
  return Math.min(count, 2 ** 31);
}
