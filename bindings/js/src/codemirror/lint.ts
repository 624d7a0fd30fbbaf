import {
  type Action,
  type Diagnostic as Mark,
  forEachDiagnostic,
  linter,
  lintKeymap,
} from "@codemirror/lint";
import { type Command, keymap } from "@codemirror/view";
import { check, type Diagnostic } from "duetime";
import { element, prose } from "./dom.js";
import { ask, isReconfigured } from "./state.js";

function mark({ start, end, severity, message, help, fix }: Diagnostic): Mark {
  // The text may have moved since it was checked, and the fix moves with the mistake.
  const repair = ({ start: from, end: to, text }: NonNullable<Diagnostic["fix"]>): Action => ({
    name: "Fix",
    apply: (view, now) => {
      const changes = { from: from + now - start, to: to + now - start, insert: text };
      view.dispatch({ changes, userEvent: "input.fix" });
      view.focus();
    },
  });
  return {
    from: start,
    to: end,
    severity,
    message: `${message}; ${help}`,
    renderMessage: () =>
      element("div", "mistake", prose(message), element("div", "help", prose(help))),
    actions: fix && [repair(fix)],
  };
}

/** Applies the fix that is nearest to the cursor. */
const fixNearest: Command = (view) => {
  const cursor = view.state.selection.main.head;
  const fixes: { distance: number; apply: () => void }[] = [];
  forEachDiagnostic(view.state, ({ actions: [action] = [] }, from, to) => {
    const distance = Math.max(from - cursor, cursor - to, 0);
    if (action) fixes.push({ distance, apply: () => action.apply(view, from, to) });
  });
  fixes.sort((one, other) => one.distance - other.distance)[0]?.apply();
  return fixes.length > 0;
};

export const lint = [
  linter(
    ({ state }) =>
      ask<Mark[]>(
        state,
        (text, options) => check(text, options).diagnostics.map(mark),
        (message) => [{ from: 0, to: 0, severity: "error", message }],
      ) ?? [],
    { delay: 150, needsRefresh: isReconfigured },
  ),
  keymap.of([{ key: "Mod-.", run: fixNearest }, ...lintKeymap]),
];
