// The entry `duetime`.
export * from "./api.js";
export { init } from "./load.js";
