// How the module calls the host's functions.
import { Cursor, settle, sizeOf, unreadable } from "./packed.js";
import type { Functions } from "./types.js";

/** The functions of the call in progress, and what one of them last threw. */
export const running: { functions?: Functions; thrown?: unknown } = {};

/** Each function's signature, as a query has it. */
export function signatures(functions: Functions = {}): Record<string, object | null> {
  const signature = (given: Functions[string]) =>
    typeof given === "function" ? null : { params: given.params, returns: given.returns };
  return Object.fromEntries(Object.entries(functions).map(([name, it]) => [name, signature(it)]));
}

/** Nothing may be thrown through the module, so an exception goes back as a value. */
export function callFunction(name: string, packed: Uint8Array): Uint8Array {
  const input = new Cursor(packed.slice().buffer);
  let result: unknown;
  try {
    const given = running.functions?.[name];
    const call = (typeof given === "function" ? given : given?.call) as (
      ...all: unknown[]
    ) => unknown;
    const all = [];
    while (input.at < input.bytes.length) all.push(input.read());
    const value = call(...all);
    if (value instanceof Promise) throw new TypeError("it gave a promise, and cannot be awaited");
    result = settle(value, true);
  } catch (thrown) {
    running.thrown = thrown;
    result = unreadable(thrown instanceof Error ? String(thrown.message) : "it threw");
  }
  const output = new Cursor(new ArrayBuffer(sizeOf(result)));
  output.write(result);
  return output.bytes;
}
