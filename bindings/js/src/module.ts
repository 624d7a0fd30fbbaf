// The way into the wasm module: loading it, queries and failures.
import * as wasm from "#wasm";
import type { Diagnostic, Failure } from "./answers.js";
import { running, signatures } from "./functions.js";
import { stringify } from "./json.js";
import type { Functions, Options } from "./types.js";

/** Why there is no result. If one of your functions threw, that is its `cause`. */
export class DuetimeError extends Error {
  /** Where it went wrong. */
  readonly stage: Failure["error"];
  /** The errors in the expression or the file. */
  readonly diagnostics: Diagnostic[];
  /** The scenario's line, from 1. */
  readonly line?: number;

  constructor({ error, message, diagnostics, line }: Failure, options?: ErrorOptions) {
    super(message, options);
    this.stage = error;
    this.diagnostics = diagnostics;
    this.line = line ?? undefined;
  }
}

let memory: WebAssembly.Memory | undefined;

export function markLoaded(exports: { memory: WebAssembly.Memory }): void {
  memory = exports.memory;
  wasm.seed(Math.random());
}

export function loadedMemory(): WebAssembly.Memory {
  if (!memory) throw new Error("duetime is not loaded yet; `await init()` first");
  return memory;
}

/** The module throws a failure as JSON. Anything else is not ours. */
export function asError(thrown: unknown): unknown {
  if (typeof thrown !== "string") return thrown;
  const cause = running.thrown;
  running.thrown = undefined;
  return new DuetimeError(JSON.parse(thrown) as Failure, cause === undefined ? {} : { cause });
}

/** Calls into the module, where these functions may be called back. */
export function guarded<T>(functions: Functions | undefined, run: () => T): T {
  const outer = running.functions;
  running.functions = functions;
  try {
    return run();
  } catch (thrown) {
    throw asError(thrown);
  } finally {
    running.functions = outer;
    running.thrown = undefined;
  }
}

/** Calls into the module with a text and its options as a query. */
export function withQuery<T>(text: string, options: Options, run: (query: string) => T): T {
  loadedMemory();
  if (typeof text !== "string") throw new TypeError(`a string is needed, not ${typeof text}`);
  const asText = (value?: string | object) =>
    value && typeof value === "object" ? stringify(value) : value;
  const { schema, context, functions } = options;
  const query = { ...options, text, schema: asText(schema), context: asText(context) };
  // Half of a surrogate pair has no UTF-8, so it becomes U+FFFD, which is as long.
  const json = JSON.stringify({ ...query, functions: signatures(functions) }, (_, it: unknown) =>
    typeof it === "string" ? it.replace(/\p{Surrogate}/gu, "\uFFFD") : it,
  );
  return guarded(functions, () => run(json));
}

/** Makes a call by its name. An error in the text is an answer, and one in the options is thrown. */
export function ask<T>(name: string, text: string, options: Options & object): T {
  try {
    return JSON.parse(withQuery(text, options, (query) => wasm.answer(name, query))) as T;
  } catch (thrown) {
    if (!(thrown instanceof DuetimeError) || thrown.stage === "request") throw thrown;
    const { stage, message, diagnostics, line } = thrown;
    return { error: stage, message, diagnostics, ...(line && { line }) } as T;
  }
}
