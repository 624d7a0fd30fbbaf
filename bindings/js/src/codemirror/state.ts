import { type EditorState, Facet, StateEffect, StateField } from "@codemirror/state";
import { logException, ViewPlugin } from "@codemirror/view";
import { type Hint, init, type Options } from "duetime";

interface Configuration {
  options: Options;
  hints: boolean | Hint[];
}

export const configuration = Facet.define<Configuration, Configuration>({
  combine: ([first]) => first ?? { options: {}, hints: true },
});

const loaded = StateEffect.define();

const isReady = StateField.define({
  create: () => false,
  update: (ready, { effects }) => ready || effects.some((effect) => effect.is(loaded)),
});

export const loader = [
  isReady,
  ViewPlugin.define((view) => {
    init().then(
      () => view.dispatch({ effects: loaded.of(null) }),
      (cause) => logException(view.state, cause, "duetime"),
    );
    return {};
  }),
];

/** Whether the same text may have other answers in the later state. */
export function isReconfigured({
  startState,
  state,
}: {
  startState: EditorState;
  state: EditorState;
}): boolean {
  return (
    startState.facet(configuration) !== state.facet(configuration) ||
    startState.field(isReady, false) !== state.field(isReady, false)
  );
}

/** Asks about the editor's text. There is no answer while wasm loads, or if an option is bad. */
export function ask<T>(
  state: EditorState,
  question: (text: string, options: Options) => T,
  onBadOption?: (message: string) => T,
): T | undefined {
  if (!state.field(isReady, false)) return undefined;
  try {
    return question(state.doc.toString(), state.facet(configuration).options);
  } catch (cause) {
    return onBadOption?.((cause as Error).message);
  }
}
