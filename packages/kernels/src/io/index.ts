// File formats.
export { type ReadOptions, readMatrixMarket } from "./matrix-market/read.js";
export type { FileSource } from "./source.js";
