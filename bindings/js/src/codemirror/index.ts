import type { Extension } from "@codemirror/state";
import type { Hint, Options } from "duetime";
import { completion } from "./completion.js";
import { decorations } from "./decorations.js";
import { lint } from "./lint.js";
import { configuration, loader } from "./state.js";
import { theme } from "./theme.js";
import { tooltips } from "./tooltips.js";

export interface EditorOptions extends Options {
  /** Whether to show firings and values inside the text. Default: true. A list, such as a
   * simulation's, is shown in their place, and moves with the text as that is edited. */
  hints?: boolean | Hint[];
}

/**
 * Colours, diagnostics with their fixes, completion, hover, signatures and firings for CodeMirror 6.
 * It loads the wasm module by itself. To change the options, put it in a `Compartment`.
 */
export function duetime({ hints = true, ...options }: EditorOptions = {}): Extension {
  return [
    configuration.of({ options, hints }),
    loader,
    decorations,
    lint,
    completion,
    tooltips,
    theme,
  ];
}
