// The public surface of @granum/containers. Classes are exported as types: their functions make them.
export { type Bitset, bitset } from "./bitset.js";
export type { ContainerOptions } from "./container.js";
export { type DualView, dualView } from "./dual-view.js";
export { type DynRankView, dynRankView, withDynamicRank } from "./dyn-rank-view.js";
export { type DynamicView, type DynamicViewOptions, dynamicView } from "./dynamic-view.js";
export { type ErrorReporter, errorReporter, type Report } from "./error-reporter.js";
export type { JoinOp } from "./joins.js";
export { type MemoryPool, type MemoryPoolOptions, memoryPool } from "./memory-pool.js";
export { type OffsetView, offsetView, withOffsets } from "./offset-view.js";
export { type ScatterOptions, type ScatterView, scatterView } from "./scatter-view.js";
export { type UniqueToken, uniqueToken } from "./unique-token.js";
export { type MapOptions, type UnorderedMap, unorderedMap } from "./unordered/map.js";
export { type UnorderedSet, unorderedSet } from "./unordered/set.js";
export type { InsertResult } from "./unordered/table.js";
