import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { jsonLanguage } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Diagnostic } from "duetime";
import { duetime, type EditorOptions } from "duetime/codemirror";
import { byId, type Problem } from "./dom.js";

const darkness = matchMedia("(prefers-color-scheme: dark)");

/** JSON, in the colours of the other editors. */
export const json = [
  jsonLanguage,
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, class: "cm-duetime-key" },
      { tag: tags.string, class: "cm-duetime-string" },
      { tag: tags.number, class: "cm-duetime-number" },
      { tag: [tags.bool, tags.null], class: "cm-duetime-keyword" },
    ]),
  ),
];

/** A text field of the page. Like an input, it has a `value` and sends `input` events. */
export class Editor {
  private readonly view: EditorView;
  private readonly language = new Compartment();
  private configured = "";

  constructor(id: string, label: string, hint: string, extra: Extension = []) {
    const [parent, scheme] = [byId(id), new Compartment()];
    const dark = () => EditorView.darkTheme.of(darkness.matches);
    this.view = new EditorView({
      parent,
      extensions: [
        this.language.of([]),
        scheme.of(dark()),
        extra,
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder(hint),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged }) => {
          if (docChanged) parent.dispatchEvent(new Event("input", { bubbles: true }));
        }),
      ],
    });
    darkness.addEventListener("change", () =>
      this.view.dispatch({ effects: scheme.reconfigure(dark()) }),
    );
  }

  get value(): string {
    return this.view.state.doc.toString();
  }

  set value(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  configure(options: EditorOptions): void {
    const wanted = JSON.stringify(options);
    if (wanted === this.configured) return;
    this.configured = wanted;
    this.view.dispatch({ effects: this.language.reconfigure(duetime(options)) });
  }

  /** Mistakes in the present text, each with a way to apply its fix. */
  problems(diagnostics: Diagnostic[]): Problem[] {
    return diagnostics.map(({ fix, ...mistake }) => ({
      ...mistake,
      repair:
        fix &&
        (() => {
          this.view.dispatch({ changes: { from: fix.start, to: fix.end, insert: fix.text } });
          this.view.focus();
        }),
    }));
  }
}
