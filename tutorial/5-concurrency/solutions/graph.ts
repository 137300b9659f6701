// Records one step of the power method, x = A x / |A x|, as a graph that can be submitted many times.
import { createGraph, f64, type Graph, parallelFor, parallelReduce, type View, view } from "@granum/core";
import { checkGraph } from "../checks.js";

function powerStep(A: View<f64, 2>, x: View): Graph {
  const n = x.size;
  const [Ax, squared] = [view("A x", f64, [n]), view("squared length", f64, [])];
  const multiply = (): void =>
    parallelFor("multiply", n, (i) => {
      let sum = 0;
      for (let j = 0; j < n; j++) sum += A[i][j] * x[j];
      Ax[i] = sum;
    });
  const measure = (): void => parallelReduce("measure", n, (i) => Ax[i] ** 2, { into: squared });
  const normalise = (): void =>
    parallelFor("normalise", n, (i) => {
      x[i] = Ax[i] / Math.sqrt(squared.value);
    });
  return createGraph("power step", (root) => {
    root.then(multiply).then(measure).then(normalise);
  });
}

await checkGraph(powerStep);
