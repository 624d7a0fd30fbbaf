// Loads the wasm module in a browser.
import load from "#wasm";
import { markLoaded } from "./module.js";

/** The bundler sets it. */
declare const WASM_FILE: string;

let loading: Promise<void> | undefined;

/**
 * Loads the wasm module, once. A browser must await this before any other call; Node need not.
 *
 * @param wasm Where the `.wasm` file is, or its content, if it is not beside this script.
 */
export function init(wasm?: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  loading ??= load({ module_or_path: wasm ?? new URL(WASM_FILE, import.meta.url) }).then(
    markLoaded,
    (cause: unknown) => {
      loading = undefined;
      throw cause;
    },
  );
  return loading;
}
