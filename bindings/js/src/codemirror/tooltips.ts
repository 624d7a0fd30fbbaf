import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { EditorView, hoverTooltip, showTooltip, type Tooltip } from "@codemirror/view";
import { hover, signature } from "duetime";
import { element, prose } from "./dom.js";
import { ask } from "./state.js";

const onHover = hoverTooltip(({ state }, offset) => {
  const found = ask(state, (text, options) => hover(text, offset, options));
  if (!found) return null;
  const { start, end, title, doc, facts } = found;
  const parts = [
    element("div", "lines", title),
    prose(doc),
    element("div", "lines", facts.join("\n")),
  ];
  const dom = element("div", "hover", ...parts.filter((part) => part.textContent));
  return { pos: start, end, create: () => ({ dom }) };
});

function signatureAt(state: EditorState): Tooltip | null {
  const pos = state.selection.main.head;
  const help = ask(state, (text, options) => signature(text, pos, options));
  const shown = help?.signatures[help.active];
  if (!shown) return null;
  const parameters = shown.parameters.flatMap((text, index) => [
    index ? ", " : "",
    index === shown.active ? element("strong", "parameter", text) : text,
  ]);
  const dom = element("div", "signature", shown.before, ...parameters, shown.after);
  return { pos, above: true, create: () => ({ dom }) };
}

const dismiss = StateEffect.define();

/** Shown while arguments are typed, and gone at Escape or as soon as the cursor is moved. */
const onTyping = StateField.define<Tooltip | null>({
  create: () => null,
  update: (before, change) => {
    if (
      change.isUserEvent("input.type") ||
      change.isUserEvent("input.complete") ||
      (before && change.isUserEvent("delete"))
    ) {
      return signatureAt(change.state);
    }
    const isDismissed = change.effects.some((effect) => effect.is(dismiss));
    return change.docChanged || change.selection || isDismissed ? null : before;
  },
  provide: (field) => showTooltip.from(field),
});

// An observer, so that the same key press closes the completions too.
const onEscape = EditorView.domEventObservers({
  keydown({ key }, view) {
    if (key === "Escape" && view.state.field(onTyping))
      view.dispatch({ effects: dismiss.of(null) });
  },
});

export const tooltips = [onHover, onTyping, onEscape];
