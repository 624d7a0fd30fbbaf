import { type EditorState, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { highlights, type Hint, hints } from "duetime";
import { element } from "./dom.js";
import { ask, configuration, isReconfigured } from "./state.js";

class HintWidget extends WidgetType {
  constructor(readonly hint: Hint) {
    super();
  }

  override eq({ hint }: HintWidget): boolean {
    return hint.label === this.hint.label && hint.tooltip === this.hint.tooltip;
  }

  toDOM(): HTMLElement {
    return Object.assign(element("span", "hint", this.hint.label), { title: this.hint.tooltip });
  }
}

function colours(state: EditorState): DecorationSet {
  const marks = (ask(state, highlights) ?? []).map(({ start, end, class: kind }) =>
    Decoration.mark({ class: `cm-duetime-${kind}` }).range(start, end),
  );
  return Decoration.set(marks, true);
}

function notes(state: EditorState): DecorationSet {
  const wanted = state.facet(configuration).hints;
  const widgets = ((wanted === true ? ask(state, hints) : wanted) || [])
    .filter(({ offset }) => offset <= state.doc.length)
    .map((hint) => Decoration.widget({ widget: new HintWidget(hint), side: 1 }).range(hint.offset));
  return Decoration.set(widgets, true);
}

export const decorations = [
  StateField.define({
    create: () => Decoration.none,
    update: (before, change) =>
      change.docChanged || isReconfigured(change) ? colours(change.state) : before,
    provide: (field) => EditorView.decorations.from(field),
  }),
  StateField.define({
    create: () => Decoration.none,
    update(before, change) {
      const isComputed = change.state.facet(configuration).hints === true;
      return isReconfigured(change) || (change.docChanged && isComputed)
        ? notes(change.state)
        : before.map(change.changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  }),
];
