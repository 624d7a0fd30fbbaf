// Takes the place of load.ts in Node, where the package is ready as soon as it is imported.
import { readFileSync } from "node:fs";
import { initSync } from "#wasm";
import { markLoaded } from "./module.js";

/** The bundler sets it. */
declare const WASM_FILE: string;

markLoaded(initSync({ module: readFileSync(new URL(WASM_FILE, import.meta.url)) }));

export function init(): Promise<void> {
  return Promise.resolve();
}
