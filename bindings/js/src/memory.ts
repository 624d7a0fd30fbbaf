// The module's memory, and the part of it that takes an evaluation's input.
import * as wasm from "#wasm";
import { loadedMemory } from "./module.js";
import { Cursor } from "./packed.js";

let cursor = new Cursor(new ArrayBuffer(0));
const input = { start: 0, size: 0 };

/** A cursor on the memory as it is now, since growing it detaches every view. */
export function cursorAt(address: number): Cursor {
  if (cursor.bytes.length === 0) cursor = new Cursor(loadedMemory().buffer);
  cursor.at = address;
  return cursor;
}

/** A cursor at the start of the input, with room for so many bytes. */
export function beginInput(size: number): Cursor {
  if (size > input.size) Object.assign(input, { start: wasm.reserve(size), size });
  return cursorAt(input.start);
}

/** How many bytes of the input have been written. */
export const inputLength = (): number => cursor.at - input.start;

/** The module holds the input during `run`, so a function that evaluates needs one of its own. */
export function withInputHeld<T>(run: () => T): T {
  const outer = { ...input };
  input.size = 0;
  try {
    return run();
  } finally {
    Object.assign(input, outer);
  }
}
