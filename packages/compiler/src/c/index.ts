export type * from "./dialect.js";
export * from "./operators.js";
export * from "./printer.js";
