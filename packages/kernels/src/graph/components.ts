// Connected components, by a union-find forest in which a parent is always lower than its child.
import { i32, parallelFor, type View } from "@granum/core";
import type { Call } from "../common/index.js";
import { type Pattern, positions } from "../sparse/structure/pattern.js";

/** Every step goes to a lower vertex, so it ends. It halves the path as it goes. */
function rootOf(parents: View<i32>, start: number): number {
  "use kernel";
  let vertex = start;
  let parent = parents.atomicLoad(vertex);
  while (parent < vertex) {
    const above = parents.atomicLoad(parent);
    if (above < parent) parents.atomicMin(vertex, above);
    vertex = parent;
    parent = above;
  }
  return vertex;
}

/** A failed exchange moves to a lower vertex, so it ends. */
function join(parents: View<i32>, a: number, b: number): void {
  "use kernel";
  let [first, second] = [rootOf(parents, a), rootOf(parents, b)];
  while (first !== second) {
    const [low, high] = [Math.min(first, second), Math.max(first, second)];
    const found = parents.atomicCompareExchange(high, high, low);
    if (found === high) return;
    [first, second] = [low, found];
  }
}

/** For each vertex, the lowest vertex of its component. */
export function componentsOf(call: Call, { rows, rowMap, entries }: Pattern): View<i32> {
  const parents = positions(call, "parents", rows);
  parallelFor(`${call.label} join`, call.range(rows), (v) => {
    for (let k = rowMap[v], end = rowMap[v + 1]; k < end; k++) if (entries[k] < v) join(parents, v, entries[k]);
  });
  const components = call.temporary("components", i32, [rows]);
  parallelFor(`${call.label} components`, call.range(rows), (v) => {
    components[v] = rootOf(parents, v);
  });
  return components;
}
