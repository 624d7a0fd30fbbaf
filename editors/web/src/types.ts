/** What every function may be told. A bad option is thrown as an `Error`. */
export interface Options {
  /** What the text holds. Default: `"expression"`. */
  language?: "expression" | "timers" | "bpmn" | "schema";
  /** The type that an expression must give, as a schema spells it: `"DateTime"`. */
  type?: string;
  /** A schema, as an object or as TOML or JSON text. Without one, names are taken on trust. */
  schema?: string | object;
  /** The texts of the files that a timer file or a scenario names. */
  files?: Record<string, string>;
  /** The variables, as JSON text or as an object, which may hold `bigint`s and `Date`s. */
  context?: string | object;
  /** The present moment. A text without an offset is read in the zone. Default: the clock's. */
  now?: string | Date;
  /** An IANA time zone. Default: the file's, or else UTC. */
  zone?: string;
  /** How a tie is rounded. Default: `"half-up"`. */
  rounding?: "half-up" | "half-even";
  /** The day on which a week starts. Default: `"sunday"`. */
  firstDayOfWeek?: string;
  /** Whether `parseDateTime` carries a field over, so that 35 November is 5 December. */
  lenientDates?: boolean;
  /** Limits to change, by the names that `--limit` takes. */
  limits?: Record<string, number>;
}

export interface ScheduleOptions extends Options {
  /** How cron lines of 6 or 7 fields number their weekdays. Without it they must use names. */
  weekdays?: "quartz" | "spring";
}

export interface NextOptions extends ScheduleOptions {
  /** When the timer is armed. Default: `now`. */
  from?: string | Date;
  /** How many firings to list at most. Default: 5. */
  count?: number;
}

/** A part of a text, in UTF-16 units from 0, as JavaScript indexes strings. */
export interface Span {
  start: number;
  end: number;
}

export interface Diagnostic extends Span {
  severity: "error" | "warning";
  /** The stable name of this kind of mistake, such as `unknown-function`. */
  code: string;
  message: string;
  /** How to repair it. */
  help: string;
  /** From 1. */
  line: number;
  /** From 1. */
  column: number;
  /** The repair, where one is evident: `text` replaces the span. */
  fix?: Span & { text: string };
}

export interface Checked {
  /** The type of an expression. */
  type?: string;
  diagnostics: Diagnostic[];
}

/** Why there is no result. */
export interface Failure {
  error: "compile" | "runtime" | "scenario";
  message: string;
  /** The mistakes in the expression or the file. */
  diagnostics: Diagnostic[];
  /** The scenario's line, from 1. */
  line?: number;
}

/**
 * A value, with every digit. An Integer is a `bigint` if a `number` cannot hold it. In an Object
 * or a List, such a number is a string.
 */
export type Value = {
  error?: undefined;
  /** The value as the command prints it. */ text: string;
} & (
  | { type: "Empty"; value?: undefined }
  | { type: "Boolean"; value: boolean }
  | { type: "Integer"; value: number | bigint }
  | { type: "Decimal" | "String" | "Enumeration"; value: string }
  | { type: "DateTime"; value: string; /** On the zone's clock. */ local: string }
  | { type: "Object"; value: Record<string, unknown> }
  | { type: "List"; value: Record<string, unknown>[] }
);

export interface Firings {
  error?: undefined;
  /** In RFC 3339 and UTC. */
  times: string[];
  /** The same on the zone's clock: `Sat 2027-01-16 11:00 CET`. */
  local: string[];
}

/** What the runtime tells its host, as `duetime simulate --json` prints it. */
export interface WorkflowEvent {
  at: string;
  event:
    "fired" | "scheduled" | "rescheduled" | "cancelled" | "failed" | "incompatible" | "rejected";
  workflow?: string;
  instance?: string;
  run?: number;
  activity?: string;
  token?: string | number;
  timer?: string;
  occurrence?: number;
  due?: string;
  was?: string;
  reason?: string;
  aborts_activities?: string[];
  aborts_occurrence?: number;
}

/** One line of a simulation told in words. Its texts are plain, not HTML. */
export interface Sentence {
  /** The date, if it is new. */
  heading: string | null;
  /** The time of day, unless this only follows from the sentence before. */
  time: string | null;
  subject: string;
  text: string;
  tone: "command" | "firing" | "detail" | "trouble";
}

export interface Simulation {
  error?: undefined;
  events: WorkflowEvent[];
  story: Sentence[];
  /** The timeline, as a standalone SVG document. */
  svg: string;
}

/** What kind of thing a name or a piece of text is. */
export type Class =
  | "keyword"
  | "function"
  | "variable"
  | "member"
  | "type"
  | "enumerationValue"
  | "constant"
  | "token"
  | "string"
  | "number"
  | "operator"
  | "comment"
  | "key";

export interface Highlight extends Span {
  class: Class;
}

export interface Completion {
  label: string;
  class: Class;
  /** Its type, or a few words. */
  detail: string;
  /** What it means, with code in backticks. */
  doc: string;
  /** What to insert, escaped for its place. */
  text: string;
  /** What to add after `text`, to the left and to the right of the cursor. */
  around?: [string, string];
}

/** The items, the likeliest first, and the half-typed text that each replaces. */
export interface Completions extends Span {
  items: Completion[];
}

export interface Hover extends Span {
  /** The name and type, or the signatures. */
  title: string;
  /** What it means, with code in backticks. */
  doc: string;
  /** Its value or its firings, a line each. */
  facts: string[];
}

export interface SignatureHelp {
  doc: string;
  /** Each reads `before`, the `parameters` joined by `", "`, and `after`. */
  signatures: { before: string; parameters: string[]; after: string; active: number }[];
  /** The signature that fits the arguments so far. */
  active: number;
}

/** A note to show inside the text. */
export interface Hint {
  offset: number;
  label: string;
  tooltip: string;
}
