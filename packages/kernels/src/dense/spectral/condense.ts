// Reflects a matrix to a real tridiagonal or bidiagonal one with the same eigenvalues or singular values.
import { ALL, parallelFor, toArray, type View } from "@granum/core";
import { multiplyVector } from "../../blas/level2/gemv.js";
import { ger } from "../../blas/level2/rank-updates.js";
import { operandOf } from "../../blas/operands.js";
import { teamAxpy, teamDot } from "../../blas/team.js";
import { arithmeticOf, type Call, type Field, realTypeOf, same } from "../../common/index.js";
import { makeReflector, type Reflectors } from "../reflectors.js";
import { type Matrix, workspace } from "../working.js";

/** On the host. `beside[i]` joins `i` and `i + 1`, and the last is 0. */
export interface Band {
  readonly diagonal: Float64Array;
  readonly beside: Float64Array;
}

/**
 * Makes the reflector of `source`, or of its conjugate, in `column`. Sets `v` to the whole vector, and `scaled` to
 * `tau v`.
 */
function startStep<D extends Field>(
  call: Call,
  source: View<D>,
  conjugate: boolean,
  [column, v, scaled]: readonly View<D>[],
  tau: View<D, 0>,
): void {
  const math = arithmeticOf(v.dtype);
  const adjust = conjugate ? math.conj : same;
  parallelFor(call.label, call.teams(1), (team) => {
    team.parallelFor(v.size, (i) => {
      v[i] = adjust(source[i]);
    });
    const factor = makeReflector(team, v);
    tau.value = factor;
    team.parallelFor(v.size, (i) => {
      column[i] = v[i];
      if (i === 0) v[i] = math.one();
      scaled[i] = math.mul(factor, v[i]);
    });
  });
}

/** The real parts of the diagonals of two square matrices. */
async function bandOf<D extends Field>(call: Call, A: Matrix<D>, offDiagonal: Matrix<D>): Promise<Band> {
  const { re } = arithmeticOf(A.dtype);
  const size = A.extents[1];
  const band = call.temporary("band", realTypeOf(A.dtype), [2 * size]);
  parallelFor(call.label, call.range(size), (i) => {
    band[i] = re(A[i][i]);
    band[size + i] = i + 1 < size ? re(offDiagonal[i][i]) : 0;
  });
  const values = Float64Array.from(await toArray(band));
  return { diagonal: values.subarray(0, size), beside: values.subarray(size) };
}

/** `A = Q T Q^H` for a Hermitian `A`, which is overwritten. `Q` leaves the first row alone, and acts on the others. */
export async function tridiagonalise<D extends Field>(
  call: Call,
  A: Matrix<D>,
): Promise<{ band: Band; Q: Reflectors<D> }> {
  const math = arithmeticOf(A.dtype);
  const [size] = A.extents;
  const tau = call.temporary("tau", A.dtype, [size - 1]);
  const vectors = ["v", "scaled", "w"].map((name) => call.temporary(name, A.dtype, [size]));
  for (let k = 1; k < size; k++) {
    const [v, scaled, w] = vectors.map((each) => each.subview([k, size]));
    const column = A.subview([k, size], k - 1);
    const rest = A.subview([k, size], [k, size]);
    startStep(call, column, false, [column, v, scaled], tau.subview(k - 1));
    call.step((step) => multiplyVector(step, 1, operandOf(rest, "H"), scaled, 0, w));
    parallelFor(call.label, call.teams(1), (team) => {
      teamAxpy(team, -0.5 * math.re(teamDot(team, scaled, w)), v, w);
    });
    parallelFor(call.label, call.grid(...rest.extents), (i, j) => {
      rest[i][j] = math.sub(rest[i][j], math.add(math.mul(v[i], math.conj(w[j])), math.mul(w[i], math.conj(v[j]))));
    });
  }
  const below = A.subview([1, size], ALL);
  return { band: await bandOf(call, A, below), Q: { vectors: below, tau } };
}

/** `A = Q B P^H` for an `A` that is not wide, and is overwritten. `B` is upper, and `P` leaves the first row alone. */
export async function bidiagonalise<D extends Field>(
  call: Call,
  A: Matrix<D>,
): Promise<{ band: Band; Q: Reflectors<D>; P: Reflectors<D> }> {
  const [rows, columns] = A.extents;
  const Q = { vectors: A, tau: call.temporary("tau", A.dtype, [columns]) };
  const P = {
    vectors: workspace(call, "P", A.dtype, columns - 1, columns - 1),
    tau: call.temporary("tau", A.dtype, [columns - 1]),
  };
  const vectors = ["v", "scaled", "w"].map((name) => call.temporary(name, A.dtype, [rows]));
  // Multiplies `target` from the right by H, or from the left by H^H.
  const reflectWith = (source: View<D>, right: boolean, column: View<D>, tau: View<D, 0>, target: Matrix<D>): void => {
    const [v, scaled] = vectors.map((each) => each.subview([0, source.size]));
    const w = vectors[2].subview([0, target.extents[right ? 0 : 1]]);
    startStep(call, source, right, [column, v, scaled], tau);
    call.step((step) => multiplyVector(step, 1, operandOf(target, right ? "N" : "H"), scaled, 0, w));
    ger("H", -1, right ? w : v, right ? v : w, target, call);
  };
  for (let k = 0; k < columns; k++) {
    const column = A.subview([k, rows], k);
    const later = [k + 1, columns] as const;
    reflectWith(column, false, column, Q.tau.subview(k), A.subview([k, rows], later));
    if (k + 1 === columns) break;
    const stored = P.vectors.subview([k, columns - 1], k);
    reflectWith(A.subview(k, later), true, stored, P.tau.subview(k), A.subview([k + 1, rows], later));
  }
  return { band: await bandOf(call, A, P.vectors), Q, P };
}
