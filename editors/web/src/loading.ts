import { seed } from "../../wasm/pkg/duetime.js";

let isLoaded = false;

export function markLoaded(): void {
  seed(Math.random());
  isLoaded = true;
}

export function requireLoaded(): void {
  if (!isLoaded) throw new Error("duetime is not loaded yet; `await init()` first");
}
