// The entry for browsers and bundlers.
import load from "../../wasm/pkg/duetime.js";
import { markLoaded } from "./loading.js";

export * from "./api.js";

let loading: Promise<void> | undefined;

/**
 * Loads the wasm module, once. A browser must await this before any other call; Node need not.
 *
 * @param wasm Where `duetime.wasm` is, or its content, if it is not beside this script.
 */
export function init(wasm?: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  loading ??= load({ module_or_path: wasm ?? new URL("./duetime.wasm", import.meta.url) }).then(
    markLoaded,
    (cause: unknown) => {
      loading = undefined;
      throw cause;
    },
  );
  return loading;
}
