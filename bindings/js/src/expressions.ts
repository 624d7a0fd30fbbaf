// What the package does with an expression alone.
import type { Checked, Explained, Failure } from "./answers.js";
import { parse } from "./json.js";
import { ask } from "./module.js";
import { Rule } from "./rule.js";
import type { Options, Value } from "./types.js";

export { DuetimeError } from "./module.js";
export type { Rule };
export type * from "./types.js";

/**
 * Compiles an expression once, to evaluate it often.
 *
 * @throws DuetimeError, with every error in its `diagnostics`.
 */
export function compile(expression: string, options: Options = {}): Rule {
  return new Rule(expression, options);
}

/** Finds every error and warning in a text, and an expression's type. */
export function check(text: string, options: Options = {}): Checked {
  return ask("check", text, options);
}

/** Evaluates an expression once. Without a schema, types come from the context's values. */
export function evaluate(expression: string, options: Options = {}): Value | Failure {
  const answer = ask<Value | Failure>("evaluate", expression, options);
  return answer.error || answer.type === "Empty"
    ? answer
    : ({ ...answer, value: exact(answer) } as Value);
}

/** Evaluates an expression once, and gives the value of each part that was reached. */
export function explain(expression: string, options: Options = {}): Explained | Failure {
  return ask("explain", expression, options);
}

/** The names of all time zones. */
export function zones(): string[] {
  return ask("zones", "", {});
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
