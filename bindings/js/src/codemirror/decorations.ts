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

function decorate(state: EditorState): DecorationSet {
  const colours = (ask(state, highlights) ?? []).map(({ start, end, class: kind }) =>
    Decoration.mark({ class: `cm-duetime-${kind}` }).range(start, end),
  );
  const shown = state.facet(configuration).hints ? ask(state, hints) : [];
  const notes = (shown ?? []).map((hint) =>
    Decoration.widget({ widget: new HintWidget(hint), side: 1 }).range(hint.offset),
  );
  return Decoration.set([...colours, ...notes], true);
}

export const decorations = StateField.define({
  create: () => Decoration.none,
  update: (before, change) =>
    change.docChanged || isReconfigured(change) ? decorate(change.state) : before,
  provide: (field) => EditorView.decorations.from(field),
});
