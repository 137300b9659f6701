// Lets a symbolic phase refuse a matrix whose structure is not the one that it saw.
import { GranumError, parallelFor } from "@granum/core";
import type { Call, Field } from "../../common/index.js";
import { type CrsMatrix, requireMatrix } from "../crs-matrix.js";
import { bundle, type Resource } from "../resource.js";

export interface StructureCheck extends Resource {
  check(call: Call, matrix: CrsMatrix<Field>): void;
}

/** It keeps a copy, as the caller may free the first matrix before bringing the next. */
export function rememberStructure(owner: Call, name: string, first: CrsMatrix<Field>): StructureCheck {
  const copies = { rowMap: owner.copyOf("rowMap", first.rowMap), entries: owner.copyOf("entries", first.entries) };
  const describe = ({ rows, columns, dtype, entries }: CrsMatrix<Field>): string =>
    `${rows} x ${columns} with ${entries.size} entries of ${dtype.name}`;
  const wanted = describe(first);

  function check(call: Call, matrix: CrsMatrix<Field>): void {
    requireMatrix(call.routine, matrix, name);
    if (describe(matrix) !== wanted) {
      const problem = `${name} ("${matrix.label}") is ${describe(matrix)}, but the symbolic phase saw ${wanted}.`;
      throw new GranumError("shape", `${call.routine}: ${problem} Run that phase again.`);
    }
    for (const part of ["rowMap", "entries"] as const) {
      const [given, seen] = [matrix[part], copies[part]];
      parallelFor(`${call.label} structure of ${name}`, call.range(seen.size), (k) => {
        if (given[k] !== seen[k]) throw new Error("The structure has changed since the symbolic phase. Run it again.");
      });
    }
  }
  return Object.assign(bundle(owner, copies.rowMap, copies.entries), { check });
}
