// Compiles only if the package's types reach a user's project.
import { check, evaluate, init, next } from "duetime";

await init();
const result = evaluate("1 + 1", { context: { n: 1n }, now: new Date() });
export const integer: number | bigint | undefined =
  !result.error && result.type === "Integer" ? result.value : undefined;
export const help: string | undefined = check("1 +", { type: "DateTime" }).diagnostics[0]?.help;

// @ts-expect-error A failure has no times.
export const times: unknown = next("P1D").times;
