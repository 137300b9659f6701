// Types that the routines share.
import type { DType, ExecutionSpace, f32, f64, View } from "@granum/core";

/** The real floating-point element types. */
export type Real = f32 | f64;

/** A number, or a rank-0 view that holds one, which saves a round trip to the host. */
export type Scalar<D extends DType = f64> = number | View<D, 0>;

/** The last argument of a routine. */
export interface RoutineOptions {
  /** Default: the space of the view that the routine writes. */
  readonly space?: ExecutionSpace;
  /** What errors and tools call the routine's kernels. Default: the routine's name. */
  readonly label?: string;
}
