// Adds A^T x to y a row at a time, as finite elements add to their nodes, with no atomics.
import { type f64, parallelFor, type View } from "@granum/core";
import { graphColorBipartite } from "@granum/kernels/graph";
import type { CrsMatrix } from "@granum/kernels/sparse";
import { checkColouring } from "../checks.js";

async function addTransposed(A: CrsMatrix<f64>, x: View, y: View): Promise<void> {
  const { rowMap, entries, values } = A;
  // TODO: rows that share a column race. Colour the rows with graphColorBipartite(A), which gives { colors, count },
  // and launch once for each colour.
  parallelFor("add rows", A.rows, (i) => {
    for (let k = rowMap[i]; k < rowMap[i + 1]; k++) y[entries[k]] += values[k] * x[i];
  });
}

await checkColouring(addTransposed);
