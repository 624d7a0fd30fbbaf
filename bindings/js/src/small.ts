// The entry `duetime/expressions`, whose module knows no timers.
export * from "./expressions.js";
export { init } from "./load.js";
