// The kernels of conjugate gradients. Every scalar stays in the space, so a GPU runs many iterations without waiting.
import {
  type ExecutionSpace,
  i32,
  parallelFor,
  parallelReduce,
  rangePolicy,
  struct,
  toArray,
  type View,
  view,
} from "@granum/core";
import { dot } from "../../blas/dot.js";
import type { Real } from "../../common/types.js";
import type { CrsMatrix } from "../crs-matrix.js";
import { rowTimes, spmv } from "../spmv.js";
import type { LinearOperator, Preconditioner } from "./types.js";

/** Once the status leaves `running`, iterations that are already queued change nothing. */
export const Status = { running: 0, finished: 1, indefinite: 2, notFinite: 3 } as const;

export interface CgSystem {
  readonly A: CrsMatrix<Real> | LinearOperator<Real>;
  readonly b: View<Real>;
  readonly x: View<Real>;
  readonly preconditioner: Preconditioner<Real> | undefined;
  /** A power of two near the size of `b`. Residuals are kept in this unit, so that their squares stay in range. */
  readonly unit: number;
  readonly space: ExecutionSpace;
  readonly label: string;
}

export interface CgState {
  readonly status: number;
  /** Since the last restart. */
  readonly steps: number;
  /** `r . r`, in the system's unit. */
  readonly rr: number;
}

export interface CgIteration {
  /** Starts afresh from the true residual of `x`. */
  restart(): Promise<void>;
  /** Queues one iteration, which finishes the run if it brings `r . r` down to `target`. */
  step(target: number): Promise<void>;
  read(): Promise<CgState>;
}

/** `keep` is given each view that must be freed afterwards. */
export function cgIteration(system: CgSystem, keep: <V extends Disposable>(temporary: V) => V): CgIteration {
  const { A, b, x, preconditioner, unit, space, label } = system;
  const { dtype, size } = x;
  const range = rangePolicy(0, size, { space });
  const once = rangePolicy(0, 1, { space });
  const vector = (name: string): View<Real> => keep(view(`${label}.${name}`, dtype, [size], { space }));

  const scaling = preconditioner?.scaling;
  const separate = scaling ? undefined : preconditioner;
  const [r, p, q] = [vector("r"), vector("p"), vector("q")];
  // `q` is dead by the time that the preconditioner runs.
  const z = separate ? q : r;

  const precondition = scaling
    ? (i: number, value: number): number => scaling[i] * value
    : (_: number, value: number): number => value;

  const pq = keep(view(`${label}.pq`, dtype, [], { space }));
  const sums = keep(view(`${label}.sums`, struct({ rr: dtype, rz: dtype }), [], { space }));
  const stateType = struct({ alpha: dtype, beta: dtype, rr: dtype, rz: dtype, pq: dtype, steps: i32, status: i32 });
  const state = keep(view(`${label}.state`, stateType, [], { space }));

  async function finishSums(): Promise<void> {
    if (!separate) return;
    await separate.apply(r, z);
    dot(r, z, { into: sums.field("rz") as View<Real, 0>, space, label: `${label} r.z` });
  }

  async function restart(): Promise<void> {
    if (typeof A === "function") await A(x, q);
    else spmv("N", 1, A, x, 0, q, { space, label: `${label} A x` });
    const residual = (i: number): { rr: number; rz: number } => {
      const ri = (b[i] - q[i]) / unit;
      r[i] = ri;
      return { rr: ri * ri, rz: ri * precondition(i, ri) };
    };
    parallelReduce(`${label} residual`, range, residual, { into: sums });
    await finishSums();
    parallelFor(`${label} start`, once, () => {
      const { rr, rz } = sums.value;
      const status = Number.isFinite(rr) ? Status.running : Status.notFinite;
      state.value = { alpha: 0, beta: 0, rr, rz, pq: 0, steps: 0, status };
    });
    turn();
  }

  function turn(): void {
    parallelFor(`${label} direction`, range, (i) => {
      p[i] = precondition(i, z[i]) + state.value.beta * p[i];
    });
  }

  async function multiply(): Promise<void> {
    if (typeof A === "function") {
      await A(p, q);
      dot(p, q, { into: pq, space, label: `${label} p.q` });
      return;
    }
    const row = (i: number): number => {
      const qi = rowTimes(A, i, p);
      q[i] = qi;
      return p[i] * qi;
    };
    parallelReduce(`${label} A p`, range, row, { into: pq });
  }

  function chooseStep(): void {
    parallelFor(`${label} alpha`, once, () => {
      const { rr, rz, pq: previous, steps, status: before } = state.value;
      const curvature = pq.value;
      let status = before;
      if (status === Status.running) {
        if (!Number.isFinite(curvature)) status = Status.notFinite;
        else if (curvature === 0 || rz === 0) status = Status.finished;
        // A definite matrix, positive or negative, curves the same way in every direction.
        else if (previous !== 0 && previous < 0 !== curvature < 0) status = Status.indefinite;
      }
      const alpha = status === Status.running ? rz / curvature : 0;
      state.value = { alpha, beta: 0, rr, rz, pq: curvature, steps, status };
    });
  }

  function advance(): void {
    const update = (i: number): { rr: number; rz: number } => {
      const { alpha } = state.value;
      x[i] += alpha * p[i] * unit;
      const ri = r[i] - alpha * q[i];
      r[i] = ri;
      return { rr: ri * ri, rz: ri * precondition(i, ri) };
    };
    parallelReduce(`${label} update`, range, update, { into: sums });
  }

  function judge(target: number): void {
    parallelFor(`${label} beta`, once, () => {
      const old = state.value;
      if (old.status !== Status.running) return;
      const { rr, rz } = sums.value;
      let status: number = rr <= target ? Status.finished : Status.running;
      if (!Number.isFinite(rr)) status = Status.notFinite;
      state.value = { alpha: 0, beta: rz / old.rz, rr, rz, pq: old.pq, steps: old.steps + 1, status };
    });
  }

  return {
    restart,
    async step(target): Promise<void> {
      await multiply();
      chooseStep();
      advance();
      await finishSums();
      judge(target);
      turn();
    },
    read: async (): Promise<CgState> => (await toArray(state))[0],
  };
}
