/** All that a visitor can change, which is also what a link holds. */
export type State = typeof BLANK;

export const BLANK = {
  tab: "expression",
  expression: "",
  context: "",
  schema: "",
  now: "",
  zone: "",
  file: "",
  scenario: "",
};

/** The state as the fragment of a link. Browsers send a fragment to no server. */
export function toFragment(state: State): string {
  return new URLSearchParams(Object.entries(state).filter(([, text]) => text)).toString();
}

export function fromFragment(fragment: string): State | undefined {
  const given = [...new URLSearchParams(fragment)].filter(([key]) => Object.hasOwn(BLANK, key));
  return given.length ? { ...BLANK, ...Object.fromEntries(given) } : undefined;
}
