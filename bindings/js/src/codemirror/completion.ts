import {
  acceptCompletion,
  autocompletion,
  type Completion as Option,
  type CompletionContext,
  type CompletionResult,
  pickedCompletion,
} from "@codemirror/autocomplete";
import { EditorState } from "@codemirror/state";
import { type EditorView, keymap, type Rect } from "@codemirror/view";
import { type Class, complete, type Completion } from "duetime";
import { prose } from "./dom.js";
import { ask } from "./state.js";

/** CodeMirror's icons, where their names differ from ours. */
const ICONS: Partial<Record<Class, string>> = {
  member: "property",
  key: "property",
  enumerationValue: "enum",
  token: "constant",
  string: "text",
  number: "text",
};

function option({
  label,
  class: kind,
  detail,
  doc,
  text,
  around: [left, right] = ["", ""],
}: Completion): Option {
  return {
    label,
    detail,
    type: ICONS[kind] ?? kind,
    info: doc ? () => prose(doc) : undefined,
    apply: (view, picked, from, to) => {
      view.dispatch({
        changes: { from, to, insert: text + left + right },
        selection: { anchor: from + text.length + left.length },
        annotations: pickedCompletion.of(picked),
        userEvent: "input.complete",
        scrollIntoView: true,
      });
    },
  };
}

function source(context: CompletionContext): CompletionResult | null {
  if (!context.explicit && !context.matchBefore(/[\w$@%/.{"]/)) return null;
  const found = ask(context.state, (text, options) => complete(text, context.pos, options));
  if (!found?.items.length) return null;
  // Enter after a finished word should start a line, not pick that word again.
  const isFinished = found.items[0]?.text === context.state.sliceDoc(found.start, found.end);
  if (isFinished && !context.explicit && !found.items[0]?.around) return null;
  return { from: found.start, to: found.end, options: found.items.map(option), filter: false };
}

/** Beside the list where there is room, and otherwise at its far end, so that it covers no item. */
function positionInfo(view: EditorView, list: Rect, item: Rect, _info: Rect, space: Rect) {
  const room = space.right - list.right;
  if (room >= 240)
    return {
      style: `left: 100%; top: ${item.top - list.top}px; max-width: ${Math.min(room, 400)}px`,
    };
  const isAbove = list.top < (view.coordsAtPos(view.state.selection.main.head)?.top ?? 0);
  const width = space.right - list.left - 4;
  return {
    style: `left: 0; ${isAbove ? "bottom" : "top"}: 100%; max-width: ${Math.min(width, 400)}px`,
  };
}

export const completion = [
  autocompletion({ positionInfo }),
  EditorState.languageData.of(() => [{ autocomplete: source }]),
  keymap.of([{ key: "Tab", run: acceptCompletion }]),
];
