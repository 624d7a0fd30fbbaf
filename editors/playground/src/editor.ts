import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { linter, lintKeymap } from "@codemirror/lint";
import {
  Compartment,
  EditorState,
  type Extension,
  StateEffect,
  type TransactionSpec,
} from "@codemirror/state";
import { EditorView, keymap, placeholder, type ViewUpdate } from "@codemirror/view";
import type { Diagnostic } from "duetime";
import { duetime, type EditorOptions } from "duetime/codemirror";
import { byId } from "./dom.js";
import { type Problem, showProblems } from "./problems.js";

export type Finding = Pick<Diagnostic, "start" | "end" | "severity" | "message"> &
  Partial<Pick<Diagnostic, "help" | "fix">>;

const darkness = matchMedia("(prefers-color-scheme: dark)");
const [language, scheme] = [new Compartment(), new Compartment()];
const dark = () => EditorView.darkTheme.of(darkness.matches);
const marksChanged = StateEffect.define();

/** A text field of the page, with its list of problems. */
export class Editor {
  onEdit: (text: string, update: ViewUpdate) => void = () => {};
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private configured = "";
  private marks: Finding[] = [];

  constructor(
    private readonly id: string,
    label: string,
    hint: string,
    extra: Extension = [],
  ) {
    this.extensions = [
      extra,
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      placeholder(hint),
      linter(
        ({ state }) =>
          this.marks
            .filter(({ end }) => end <= state.doc.length)
            .map(({ start, end, severity, message }) => ({
              from: start,
              to: end,
              severity,
              message,
            })),
        {
          delay: 150,
          needsRefresh: ({ transactions }) =>
            transactions.some(({ effects }) => effects.some((it) => it.is(marksChanged))),
        },
      ),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) this.onEdit(update.state.doc.toString(), update);
      }),
    ];
    this.view = new EditorView({ parent: byId(id), state: this.stateOf("") });
    darkness.addEventListener("change", () =>
      this.view.dispatch({ effects: scheme.reconfigure(dark()) }),
    );
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Begins again with another text. There is nothing to undo. */
  load(text: string): void {
    if (text === this.text) return;
    [this.configured, this.marks] = ["", []];
    this.view.setState(this.stateOf(text));
    showProblems(this.id, []);
  }

  /** Replaces the text, as the visitor might. */
  replace(insert: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  configure(options: EditorOptions): void {
    // A list of hints is for one text: an edit may have moved or removed them.
    const wanted = JSON.stringify([options, Array.isArray(options.hints) && this.text]);
    if (wanted === this.configured) return;
    this.configured = wanted;
    this.view.dispatch({ effects: language.reconfigure(duetime(options)) });
  }

  /** Lists problems of the present text. Its language marks the `checked` ones itself. */
  report(checked: Finding[], others: Finding[] = []): void {
    if (this.marks.length || others.length) this.view.dispatch({ effects: marksChanged.of(null) });
    this.marks = others;
    showProblems(
      this.id,
      [...checked, ...others].map((finding) => this.problem(finding)),
    );
  }

  private stateOf(doc: string): EditorState {
    const extensions = [language.of([]), scheme.of(dark()), this.extensions];
    return EditorState.create({ doc, extensions });
  }

  private problem({ start, end, fix, ...words }: Finding): Problem {
    const { view } = this;
    const { doc } = view.state;
    const act = (change: TransactionSpec) => () => {
      // The list follows an edit a moment later.
      if (view.state.doc !== doc) return;
      view.dom.closest("details")?.setAttribute("open", "");
      view.dispatch({ ...change, scrollIntoView: true });
      view.focus();
    };
    return {
      ...words,
      place: doc.lines > 1 ? `line ${doc.lineAt(start).number}` : undefined,
      show: act({ selection: { anchor: start, head: end } }),
      repair:
        fix &&
        act({
          changes: { from: fix.start, to: fix.end, insert: fix.text },
          selection: { anchor: fix.start + fix.text.length },
        }),
    };
  }
}
