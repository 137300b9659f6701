// The largest eigenvalue of A[i][j] = min(i, j) + 1. One step of the power method is recorded, and replayed until it settles.
//   npx granum run examples/kernel-graphs/power-method.ts -- 5000
import {
  createGraph,
  createMirror,
  deepCopy,
  f64,
  parallelFor,
  parallelReduce,
  parallelScan,
  view,
  whenAll,
} from "@granum/core";

const n = Number(process.argv[2] ?? 1000);
if (!Number.isInteger(n) || n < 1) throw new RangeError("Give a whole number, 1 or more.");

const [x, left, right] = ["x", "left", "right"].map((label) => view(label, f64, [n]));
const [squares, leftTotal, rightTotal] = ["squares", "left total", "right total"].map((label) => view(label, f64, []));
const squaresOnHost = createMirror(squares);
const estimates: number[] = [];

// Row i of A x is a sum up to the diagonal and a sum beyond it, so two scans stand in for the matrix.
function sumLeft(): void {
  parallelScan(
    "left of the diagonal",
    n,
    (j) => (j + 1) * x[j],
    (i, _, through) => left.set(i, through),
    { into: leftTotal },
  );
}

function sumRight(): void {
  parallelScan(
    "right of the diagonal",
    n,
    (k) => x[n - 1 - k],
    (k, before) => right.set(n - 1 - k, (n - k) * before),
    { into: rightTotal },
  );
}

using step = createGraph("power step", (root) => {
  const measured = whenAll(root.then(sumLeft), root.then(sumRight)).then(() =>
    parallelReduce("length", n, (i) => (left[i] + right[i]) ** 2, { into: squares }),
  );
  measured.then(() => parallelFor("normalise", n, (i) => x.set(i, (left[i] + right[i]) / Math.sqrt(squares.value))));
  measured
    .then(() => deepCopy(squaresOnHost, squares))
    .thenHost("note", () => estimates.unshift(Math.sqrt(squaresOnHost.value)));
});

deepCopy(x, 1 / Math.sqrt(n));
do await step.submit();
while (estimates.length < 2 || Math.abs(estimates[0] - estimates[1]) > 1e-12 * estimates[0]);

console.log(`After ${estimates.length} submits on ${step.space.name}: ${estimates[0]}`);
console.log(`The formula gives ${1 / (2 * Math.sin(Math.PI / (4 * n + 2))) ** 2}`);
