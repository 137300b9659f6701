// File formats.
export { readMatrixMarket, readMatrixMarketDense } from "./matrix-market/read.js";
export { encodeMatrixMarket, type MatrixMarketOptions, writeMatrixMarket } from "./matrix-market/write.js";
export { readNpy } from "./npy/read.js";
export { encodeNpy, type NpyOptions, writeNpy } from "./npy/write.js";
export type { WriteOptions } from "./sink.js";
export type { FileSource, ReadOptions } from "./source.js";
export { encodeVtk, type VtkGrid, type VtkOptions, writeVtk } from "./vtk.js";
