// Never run: types.test.ts checks that this compiles, and that each marked line does not.
import {
  ALL,
  type Complex,
  c128,
  combine,
  type DType,
  deepCopy,
  f32,
  f64,
  i32,
  i64,
  LOr,
  type Located,
  Max,
  MaxLoc,
  MinLoc,
  Prod,
  parallelFor,
  parallelReduce,
  parallelScan,
  type Reducer,
  reducer,
  resize,
  Sum,
  struct,
  teamPolicy,
  toArray,
  type View,
  view,
  viewFrom,
} from "@granum/core";

type Same<A, B> = [A, B] extends [B, A] ? true : false;
const is =
  <Expected>() =>
  <Actual>(_value: Actual, ..._proof: Same<Expected, Actual> extends true ? [] : [never]): void => {};

const A = view("A", f32, [3, 4]);
const big = viewFrom("big", i64, [1n]);
const z = view("z", c128, [2]);
const points = view("points", struct({ x: f64, id: i32 }), [5]);
is<number>()(A[1][2]);
is<View<f32, 1>>()(A.subview(ALL, 2));
is<Float32Array>()(A.data);
is<Float32Array>()(await toArray(A));
is<Complex[]>()(await toArray(z));
is<number>()(points.field("id")[0]);

is<number>()(await parallelReduce("count", 3, (i) => i > 1));
is<number>()(await parallelReduce("max", 3, (i) => (i > 1 ? 1 : 0), Max));
is<bigint>()(await parallelReduce("max", 1, (i) => big[i], Max));
is<Complex>()(await parallelReduce("product", 2, (i) => z[i], Prod));
is<boolean>()(await parallelReduce("any", 3, (i) => i > 1, LOr));
is<Located>()(await parallelReduce("least", 3, (i) => i, MinLoc));
is<[number, number]>()((await parallelReduce("peak", [3, 4], (i, j) => A[i][j], MaxLoc)).loc);
const first = reducer({ identity: -1, join: (a, b) => (a < 0 ? b : a) });
const several = combine({ total: Sum, first, peak: MaxLoc });
is<{ total: bigint; first: number; peak: Located }>()(
  await parallelReduce("all", 1, (i) => ({ total: big[i], first: i, peak: i }), several),
);
is<number>()(
  await parallelScan(
    "peak",
    3,
    (i) => i,
    (_, before) => is<number>()(before),
    Max,
  ),
);
is<void>()(parallelReduce("into", 3, (i) => i, { into: view("total", f64, []), reducer: Max }));
parallelFor("teams", teamPolicy(2), (team) => {
  is<number>()(team.parallelReduce(1, 4, (j) => j));
  is<Located>()(team.vectorReduce(4, (j) => j, MinLoc));
  is<View<f64, 2>>()(team.perThread(f64, [4]));
});

parallelFor("extents", A.extents, (i, j) => is<[number, number]>()([i, j] as [typeof i, typeof j]));
export function like<D extends DType, R extends number>(source: View<D, R>): number[] {
  return resize(source, source.extents).extents.map((extent) => extent + 1);
}
export const plain: Reducer<number> = Max;
export const anyScalar: View<DType<number>, 2> = A;
export function copy<D extends DType, R extends number>(to: View<D, R>, from: View<D, R>): Promise<void> {
  return deepCopy(to, from);
}

is<View<f64>>()(view("bodies", struct({ mass: f64 }), [2]).field("mass"));

// @ts-expect-error: a row is no element
A[0] = 1;
// @ts-expect-error: one index for each dimension
A.get(1);
// @ts-expect-error: the dtypes differ
deepCopy(A, view("B", f64, [3, 4]));
// @ts-expect-error: a bigint view takes no number
big[0] = 1;
// @ts-expect-error: a range of one dimension
parallelFor("two", 3, (i: number, j: number) => A[i][j]);
// @ts-expect-error: a member is missing
parallelReduce("part", 3, (i) => ({ total: i }), several);
