// Basic linear algebra on dense vectors and matrices.
export type { Field, Mode, Real, RoutineOptions, Scalar } from "../common/types.js";
export { dot, dotu, type InnerProduct, sum } from "./dot.js";
export { abs, axpby, axpy, fill, mult, reciprocal, scal, swap, update } from "./level1/elementwise.js";
export { iamax, nrm1, nrm2, nrm2Squared, nrm2w, nrmInf } from "./level1/norms.js";
export type { ColumnReduction, Into } from "./level1/reduce.js";
export { rot, rotg, rotm, rotmg } from "./level1/rotations.js";
export { gemv } from "./level2/gemv.js";
export { ger, type OuterMode, syr, syr2 } from "./level2/rank-updates.js";
export { gemm } from "./level3/gemm.js";
export { type TriangularRoutine, trmm, trsm, trsv } from "./level3/triangular.js";
export type { Coefficient, Columns } from "./operands.js";
export { type TeamScalar, teamAxpby, teamAxpy, teamDot, teamGemm, teamGemv, teamNrm2, teamScal } from "./team.js";
export type { Diagonal, Side, Triangle } from "./triangles.js";
