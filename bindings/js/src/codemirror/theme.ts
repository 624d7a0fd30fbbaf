import { EditorView } from "@codemirror/view";
import type { Class } from "duetime";

/** Each class's colour on a light and on a dark background. */
const COLOURS: Record<Class, [string, string]> = {
  keyword: ["#a626a4", "#e59bf5"],
  function: ["#1f5fd1", "#82b1ff"],
  variable: ["#a8480b", "#ffb574"],
  member: ["#7a4b00", "#ecd29a"],
  type: ["#0a6e8a", "#6fd3ee"],
  enumerationValue: ["#0a6e8a", "#6fd3ee"],
  constant: ["#6f42c1", "#bca5ff"],
  token: ["#6f42c1", "#bca5ff"],
  string: ["#1a7340", "#8fdca4"],
  number: ["#b42351", "#ff9db5"],
  operator: ["#566173", "#a3afc0"],
  comment: ["#687384", "#8b97a8"],
  key: ["#3b4658", "#c5cfdd"],
};

const colours = Object.entries(COLOURS).flatMap(([kind, [light, dark]]) => [
  [`&light .cm-duetime-${kind}`, { color: light }] as const,
  [`&dark .cm-duetime-${kind}`, { color: dark }] as const,
]);

const code = { fontFamily: "var(--duetime-code-font, monospace)", fontSize: "0.92em" };

export const theme = EditorView.baseTheme({
  ...Object.fromEntries(colours),
  ".cm-duetime-hint": {
    display: "inline-block",
    marginLeft: "0.8em",
    padding: "0 0.55em",
    borderRadius: "0.45em",
    font: "0.85em/1.6 system-ui, sans-serif",
  },
  "&light .cm-duetime-hint": { color: "#09684f", backgroundColor: "#12a07f1c" },
  "&dark .cm-duetime-hint": { color: "#7fe3c6", backgroundColor: "#12a07f30" },
  ".cm-duetime-hover": {
    display: "grid",
    gap: "0.5em",
    maxWidth: "min(36em, 88vw)",
    padding: "0.6em 0.8em",
  },
  ".cm-duetime-signature": { ...code, maxWidth: "88vw", padding: "0.3em 0.7em" },
  ".cm-duetime-lines": { ...code, whiteSpace: "pre-wrap", overflowWrap: "anywhere" },
  ".cm-duetime-prose": { whiteSpace: "pre-line" },
  ".cm-duetime-code": code,
  ".cm-duetime-help": { opacity: "0.8" },
  ".cm-duetime-mistake": { display: "inline-block", verticalAlign: "middle" },
});
