// Every routine of every subpath.
export * from "./batched/index.js";
export * from "./blas/index.js";
export * from "./dense/index.js";
export * from "./graph/index.js";
export * from "./io/index.js";
export * from "./ode/index.js";
export * from "./sparse/index.js";
export * from "./special/index.js";
