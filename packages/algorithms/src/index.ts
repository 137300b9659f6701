// The public surface of @granum/algorithms.
export type * from "./common/types.js";
export { fillRandom, type RandomFillOptions } from "./random/fill.js";
export { type Block as PhiloxBlock, philox } from "./random/philox.js";
export { type RandomPool, type RandomStream, randomPool } from "./random/pool.js";
export * from "./standard/compact.js";
export * from "./standard/find.js";
export * from "./standard/histogram.js";
export * from "./standard/order.js";
export * from "./standard/rearrange.js";
export * from "./standard/reduce.js";
export * from "./standard/reduce-by-key.js";
export * from "./standard/scan.js";
export * from "./standard/search.js";
export * from "./standard/transform.js";
export * from "./team/standard.js";
