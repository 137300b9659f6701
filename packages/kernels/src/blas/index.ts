// Basic linear algebra on dense vectors.
export type { Field, Mode, Real, RoutineOptions, Scalar } from "../common/types.js";
export { axpby } from "./axpby.js";
export { dot } from "./dot.js";
