/** All that a visitor can change, which is also what a link holds. */
export type State = Record<Field, string> & { tab: Tab };
export type Tab = keyof typeof FIELDS;
export type Field = (typeof FIELDS)[Tab][number];

export const FIELDS = {
  expression: ["expression", "context", "schema", "now", "zone"],
  timers: ["file", "scenario"],
} as const;

export const TABS = Object.keys(FIELDS) as Tab[];

/** The fields of some tabs, with those that are not given left blank. */
export function fieldsOf(tabs: Tab[], given: Partial<State>): Partial<State> {
  const fields = tabs.flatMap((tab) => FIELDS[tab]);
  return Object.fromEntries(fields.map((field) => [field, given[field] ?? ""]));
}
