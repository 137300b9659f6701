export * from "./build.js";
export * from "./expr.js";
export * from "./kernel.js";
export * from "./rewrite.js";
export type * from "./statement.js";
export * from "./types.js";
export * from "./walk.js";
