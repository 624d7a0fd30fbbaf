// The entry for Node, which is ready as soon as it is imported.
import { readFileSync } from "node:fs";
import { initSync } from "../../wasm/pkg/duetime.js";
import { markLoaded } from "./loading.js";

export * from "./api.js";

initSync({ module: readFileSync(new URL("./duetime.wasm", import.meta.url)) });
markLoaded();

export function init(): Promise<void> {
  return Promise.resolve();
}
