// Conjugate gradients: the checks, and the loop that decides when to stop.
import { deepCopy, f32, GranumError, Max, parallelReduce, rangePolicy, type View } from "@granum/core";
import { requireAlike, requireSeparate, requireVector } from "../../common/checks.js";
import type { Real } from "../../common/types.js";
import { type CrsMatrix, requireSquare } from "../crs-matrix.js";
import { type CgIteration, type CgState, type CgSystem, cgIteration, Status } from "./cg-iteration.js";
import type { LinearOperator, SolverOptions, SolverResult } from "./types.js";

/** A GPU's round trip to the host costs more than an iteration. */
const stepsPerReadOnGpu = 16;

interface Goal extends Required<Pick<SolverOptions, "tolerance" | "maxIterations">> {
  /** In the system's unit. */
  readonly normOfB: number;
  readonly stepsPerRead: number;
  readonly onProgress: SolverOptions["onProgress"];
}

function checkOptions(tolerance: number, maxIterations: number, preconditioner: unknown): void {
  if (typeof tolerance !== "number" || !(tolerance >= 0)) {
    throw new GranumError("argument", `cg: tolerance is ${tolerance}, but must be a number from 0.`);
  }
  if (!Number.isSafeInteger(maxIterations) || maxIterations < 0) {
    throw new GranumError("argument", `cg: maxIterations is ${maxIterations}, but must be an integer from 0.`);
  }
  if (preconditioner !== undefined && (typeof preconditioner !== "object" || !("apply" in Object(preconditioner)))) {
    throw new GranumError("argument", "cg: a preconditioner is an object with `apply`, such as `await jacobi(A)`.");
  }
}

async function readChecked(iteration: CgIteration, stepsBefore: number): Promise<CgState> {
  const state = await iteration.read();
  const when = `after ${stepsBefore + state.steps} iterations`;
  if (state.status === Status.indefinite) {
    throw new GranumError("numeric", `cg: ${when}, A proved not to be symmetric positive definite, which cg needs.`);
  }
  if (state.status === Status.notFinite) {
    throw new GranumError(
      "numeric",
      `cg: a NaN or an infinity arose ${when}. Check that A and the starting x hold none, and that A is symmetric ` +
        "positive definite.",
    );
  }
  return state;
}

async function iterate(iteration: CgIteration, goal: Goal): Promise<SolverResult> {
  const { tolerance, maxIterations, normOfB, stepsPerRead, onProgress } = goal;
  let iterations = 0;
  let best = Number.POSITIVE_INFINITY;
  // The running residual drifts from the true one, so each run ends with the true one, and restarts if that falls short.
  for (let aim = tolerance; ; aim = tolerance / 2) {
    await iteration.restart();
    let state = await readChecked(iteration, iterations);
    const residual = Math.sqrt(state.rr) / normOfB;
    const converged = residual <= tolerance;
    if (converged || iterations >= maxIterations || residual >= best) return { converged, iterations, residual };
    best = residual;

    while (state.status === Status.running && iterations + state.steps < maxIterations) {
      const steps = Math.min(stepsPerRead, maxIterations - iterations - state.steps);
      for (let step = 0; step < steps; step++) await iteration.step((aim * normOfB) ** 2);
      state = await readChecked(iteration, iterations);
      onProgress?.({ iterations: iterations + state.steps, residual: Math.sqrt(state.rr) / normOfB });
    }
    iterations += state.steps;
  }
}

/**
 * Solves `A x = b` by conjugate gradients, starting from the `x` that is given. `A` must be symmetric and definite:
 * where the iteration shows that it is not, or meets a NaN, that is a "numeric" error.
 */
export async function cg<D extends Real>(
  A: CrsMatrix<D> | LinearOperator<D>,
  b: View<D>,
  x: View<D>,
  options: SolverOptions<D> = {},
): Promise<SolverResult> {
  requireAlike("cg", b, x, ["b", "x"]);
  requireSeparate("cg", b, x);
  if (typeof A !== "function") {
    requireSquare("cg", A);
    requireVector("cg", "b", b, { dtype: A.dtype, size: A.rows, reason: "one for each row of A" });
  }
  const { space = x.space, label = "cg", preconditioner, onProgress } = options;
  const { tolerance = x.dtype === f32 ? 1e-5 : 1e-8, maxIterations = 10 * x.size } = options;
  checkOptions(tolerance, maxIterations, preconditioner);
  if (preconditioner?.scaling) requireAlike("cg", x, preconditioner.scaling, ["x", "the preconditioner"]);

  const range = rangePolicy(0, b.size, { space });
  const largest = await parallelReduce(`${label} max |b|`, range, (i) => Math.abs(b[i]), Max);
  if (largest <= 0) {
    await deepCopy(x, 0);
    return { converged: true, iterations: 0, residual: 0 };
  }
  if (!Number.isFinite(largest)) {
    throw new GranumError("numeric", `cg: b ("${b.label}") holds a NaN or an infinity.`, { view: b.label });
  }
  const unit = 2 ** Math.floor(Math.log2(largest));
  const normOfB = Math.sqrt(await parallelReduce(`${label} |b|`, range, (i) => (b[i] / unit) ** 2));

  const temporaries: Disposable[] = [];
  try {
    const iteration = cgIteration({ A, b, x, preconditioner, unit, space, label } as CgSystem, (temporary) => {
      temporaries.push(temporary);
      return temporary;
    });
    const stepsPerRead = space.capabilities.gpu ? stepsPerReadOnGpu : 1;
    return await iterate(iteration, { tolerance, maxIterations, normOfB, stepsPerRead, onProgress });
  } finally {
    for (const temporary of temporaries) temporary[Symbol.dispose]();
  }
}
