// Every routine of every subpath.
export * from "./blas/index.js";
export * from "./io/index.js";
export * from "./sparse/index.js";
