// Conjugate gradients with Jacobi's preconditioner in plain JavaScript, to compare with.

/** A square matrix in compressed rows, in ordinary arrays. */
export interface PlainMatrix {
  readonly rows: number;
  readonly rowMap: Int32Array;
  readonly entries: Int32Array;
  readonly values: Float64Array;
}

/** Sets `y` to `A x`, and gives `x . y`. */
export function multiply({ rows, rowMap, entries, values }: PlainMatrix, x: Float64Array, y: Float64Array): number {
  let total = 0;
  for (let i = 0; i < rows; i++) {
    let sum = 0;
    for (let k = rowMap[i], end = rowMap[i + 1]; k < end; k++) sum += values[k] * x[entries[k]];
    y[i] = sum;
    total += x[i] * sum;
  }
  return total;
}

export function dot(x: Float64Array, y: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += x[i] * y[i];
  return sum;
}

function inverseDiagonal({ rows, rowMap, entries, values }: PlainMatrix): Float64Array {
  const inverse = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    for (let k = rowMap[i]; k < rowMap[i + 1]; k++) if (entries[k] === i) inverse[i] = 1 / values[k];
  }
  return inverse;
}

/** Runs exactly this many iterations from x = 0, and gives x. */
export function plainCg(A: PlainMatrix, b: Float64Array, iterations: number): Float64Array {
  const n = A.rows;
  const scaling = inverseDiagonal(A);
  const x = new Float64Array(n);
  const q = new Float64Array(n);
  const r = b.slice();
  const p = r.map((value, i) => scaling[i] * value);
  let rz = dot(r, p);
  for (let iteration = 0; iteration < iterations; iteration++) {
    const alpha = rz / multiply(A, p, q);
    let next = 0;
    for (let i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * scaling[i] * r[i];
    }
    const beta = next / rz;
    for (let i = 0; i < n; i++) p[i] = scaling[i] * r[i] + beta * p[i];
    rz = next;
  }
  return x;
}
