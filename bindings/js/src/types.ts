// The types that JavaScript adds to those generated in answers.ts.
import type * as answers from "./answers.js";

export type * from "./answers.js";

type Given = "text" | "offset" | "count" | "scenario" | "schema" | "context" | "now";

/** What every function may be told. A bad option is thrown as an `Error`. */
export interface Options extends Omit<answers.Query, Given>, Moment {
  /** A schema or a JSON Schema, as an object or as text. Without one, names are taken on trust. */
  schema?: string | object;
  /** The variables, as JSON text or as an object, which may hold `bigint`s and `Date`s. */
  context?: string | object;
  /** Your own functions, by the names that expressions call them by. */
  functions?: Functions;
}

export type ScheduleOptions = Options;

export interface NextOptions extends Options {
  /** When the timer is armed. Default: `now`. */
  from?: string | Date;
  /** How many firings to list at most. Default: 5. */
  count?: number;
}

/** When and where an expression is evaluated. */
export interface Moment {
  /** The present moment. A text without an offset is read in the zone. Default: the clock's. */
  now?: string | Date;
  /** An IANA time zone. Default: the file's, or else UTC. */
  zone?: string;
}

/** It gets each argument as a `BareValue`, and gives what a context may hold. */
export type HostFunction = (...values: never[]) => unknown;

/** A function alone takes its types from the schema's `functions`. */
export type Functions = Record<
  string,
  HostFunction | { params: string[]; returns: string; call: HostFunction }
>;

/** A part of a text, in UTF-16 units from 0, as JavaScript indexes strings. */
export interface Span {
  start: number;
  end: number;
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

/** A value without its type. */
export type BareValue = Value["value"];

export type Firings = Required<answers.Firings> & { error?: undefined };

/** What the runtime tells its host, as `duetime simulate --json` prints it. */
export type WorkflowEvent = answers.Event & EveryKey<answers.Event>;

/** The keys of all kinds, so that one can be read before the kind is known. */
type EveryKey<Kind> = {
  [Key in Kind extends unknown ? keyof Kind : never]?: Kind extends unknown
    ? Key extends keyof Kind
      ? Kind[Key]
      : never
    : never;
};

export type Simulation = Omit<answers.Simulated, "events"> & {
  error?: undefined;
  events: WorkflowEvent[];
};
