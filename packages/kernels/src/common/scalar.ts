// Lets one kernel take a scalar either as a number or as a rank-0 view.
import { type DType, GranumError } from "@granum/core";
import { isView, requireView } from "./checks.js";
import type { Real, Scalar } from "./types.js";

// A captured function is a constant to the compiler, so these two cases cost nothing in the kernel.
function zero(): number {
  "use kernel";
  return 0;
}

function one(): number {
  "use kernel";
  return 1;
}

/** Checks the scalar, and gives a function that reads it inside a kernel. */
export function scalarReader(routine: string, name: string, scalar: Scalar<Real>, dtype: DType): () => number {
  if (typeof scalar === "number") {
    if (scalar === 0 || scalar === 1) return scalar ? one : zero;
    return (): number => {
      "use kernel";
      return scalar;
    };
  }
  if (!isView(scalar)) throw new GranumError("argument", `${routine}: ${name} must be a number or a rank-0 view.`);
  requireView(routine, name, scalar, 0, dtype);
  return (): number => {
    "use kernel";
    return scalar.value;
  };
}
