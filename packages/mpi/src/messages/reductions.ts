// Reductions and scans across ranks.
import { type DType, GranumError, Sum } from "@granum/core";
import { show } from "../checks.js";
import type { HandleName } from "../library/abi.js";
import type { Group } from "./group.js";
import { inOrder } from "./order.js";
import { favourNaNs, keyTypeOf, swapKeys } from "./ordering-keys.js";
import { type AnyView, bytesAt, requireView, transfer } from "./transfer.js";
import type { RankReducer } from "./types.js";

const joins = {
  Sum: (a: number, b: number): number => a + b,
  Prod: (a: number, b: number): number => a * b,
  Min: Math.min,
  Max: Math.max,
  BAnd: (a: number, b: number): number => a & b,
  BOr: (a: number, b: number): number => a | b,
};
export type Kind = keyof typeof joins;

export function kindOf(routine: string, reducer: RankReducer): Kind {
  const kind = (reducer as { kind?: string } | undefined)?.kind ?? "";
  if (Object.hasOwn(joins, kind)) return kind as Kind;
  const fix = `Import one of ${Object.keys(joins).join(", ")} from "@granum/core".`;
  throw new GranumError("argument", `${routine}: ${show(reducer)} is not a reducer that works across ranks. ${fix}`);
}

function scalarsOf(dtype: DType): DType[] {
  return dtype.fields ? Object.values(dtype.fields).flatMap(scalarsOf) : [dtype];
}

/** How MPI sees one element in arithmetic: as `count` of a predefined type. */
export function operandsOf(
  routine: string,
  { dtype, label }: Pick<AnyView, "dtype" | "label">,
  kind: Kind,
): { type: HandleName; count: number } {
  const isComplex = dtype.name === "c64" || dtype.name === "c128";
  if (isComplex && kind === "Prod") return { type: dtype.name as HandleName, count: 1 };
  const scalars = scalarsOf(dtype);
  const [{ name }] = scalars;
  const alike = scalars.every((scalar) => scalar === scalars[0]);
  const fits = dtype.fields ? kind === "Sum" && alike : !(kind.startsWith("B") && name.startsWith("f"));
  if (fits) return { type: name as HandleName, count: scalars.length };
  const fix = dtype.fields ? "Reduce each field by itself." : "It needs integers.";
  const problem = `${kind} cannot join the ${dtype.name} of view ${JSON.stringify(label)}.`;
  throw new GranumError("argument", `${routine}: ${problem} ${fix}`, { view: label });
}

export function reduceNumbers(
  group: Group,
  routine: "allreduce" | "scan",
  value: number,
  reducer: RankReducer,
): Promise<number> {
  const kind = kindOf(routine, reducer);
  return inOrder(() => {
    const [values] = group.agree(`${routine}(a number, ${kind})`, value);
    return values.slice(0, routine === "scan" ? group.rank + 1 : group.size).reduce((a, b) => joins[kind](a, b));
  });
}

/** `root` counts only in "reduce". */
export function reduceViews(
  group: Group,
  routine: "allreduce" | "scan" | "reduce",
  view: AnyView,
  reducer: RankReducer,
  root = 0,
): Promise<void> {
  const { mpi, handle } = group;
  const { size, dtype, label } = requireView(routine, "the first argument", view);
  const kind = kindOf(routine, reducer);
  const { type, count } = operandsOf(routine, view, kind);
  group.requireRank(routine, "the root", root);
  if (size * count >= 2 ** 31) {
    throw new GranumError(
      "shape",
      `${routine}: view ${JSON.stringify(label)} has 2^31 scalars or more. Reduce it in parts.`,
    );
  }
  const compares = kind === "Min" || kind === "Max";
  const operands = [size * count, mpi.handles[compares ? keyTypeOf(dtype) : type], mpi.handles[kind]];
  const receives = routine !== "reduce" || group.rank === root;
  return transfer(
    receives ? { target: view, inPlace: true } : { source: view, guarded: compares },
    (source, target) => {
      group.agree(`${routine}(${size} of ${dtype.name}, ${kind}${routine === "reduce" ? `, root ${root}` : ""})`);
      const elements = bytesAt(source || target, size * dtype.bytes);
      if (compares) {
        favourNaNs(elements, dtype, kind);
        swapKeys(elements, dtype);
      }
      const from = receives ? mpi.abi.inPlace : source;
      if (routine === "reduce") mpi.call("Reduce", from, target, ...operands, root, handle);
      else mpi.call(routine === "scan" ? "Scan" : "Allreduce", from, target, ...operands, handle);
      if (compares) swapKeys(elements, dtype);
    },
  );
}

/**
 * Sums a few floats in place, in the order of the ranks. MPI does not promise every rank the same rounding, and a
 * solver's ranks would part ways without it.
 */
export function sumAlike(group: Group, view: AnyView): Promise<void> {
  const { type, count } = operandsOf("sum", requireView("sum", "the argument", view), "Sum");
  if (type !== "f32" && type !== "f64") return reduceViews(group, "allreduce", view, Sum);
  const Floats = type === "f32" ? Float32Array : Float64Array;
  return transfer({ target: view, inPlace: true }, (_, address) => {
    const { buffer, byteOffset } = bytesAt(address, 0);
    const sums = new Floats(buffer as ArrayBuffer, byteOffset, view.size * count);
    const all = new Floats(group.gatherBytes(sums).buffer);
    sums.fill(0);
    for (let k = 0; k < all.length; k++) sums[k % sums.length] += all[k];
  });
}
