// Sparse matrices and their solvers.
export { type CrsMatrix, type CrsParts, crsMatrix } from "./crs-matrix.js";
export { cg } from "./solvers/cg.js";
export { jacobi } from "./solvers/jacobi.js";
export type { LinearOperator, Preconditioner, SolverOptions, SolverProgress, SolverResult } from "./solvers/types.js";
export { spmv } from "./spmv.js";
