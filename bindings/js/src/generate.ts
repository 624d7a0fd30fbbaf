// Code made at run time, for what the engine runs much faster when it is spelt out.

let isAllowed = true;
let count = 0;

/**
 * The value of `expression`, which sees the members of `scope` by their names. It is `undefined`
 * where making code is forbidden, as by a Content Security Policy.
 *
 * No user's text may be part of `expression`: that goes in `scope`.
 */
export function generate<T>(expression: string, scope: Record<string, unknown>): T | undefined {
  if (!isAllowed) return undefined;
  // Equal sources would share what the engine learns about their objects.
  const source = `"use strict"; return ${expression}; // ${count++}`;
  try {
    // eslint-disable-next-line @typescript-eslint/no-implied-eval
    const make = new Function(...Object.keys(scope), source) as (...all: unknown[]) => T;
    return make(...Object.values(scope));
  } catch {
    isAllowed = false;
    return undefined;
  }
}

/** How often something is done before it is worth generating code for. */
export const OFTEN = 1000;
