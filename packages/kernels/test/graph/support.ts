// Sample graphs, and checks of each routine's result by its definition.
import { f32 } from "@granum/core";
import * as routines from "@granum/kernels/graph";
import { crsMatrix } from "@granum/kernels/sparse";
import { expect } from "vitest";
import { elementsOf, randomIntegers, tabulate } from "../../../../test/support/index.js";

/** A graph is a list of rows, each a list of columns. */
export function matrixOf(lists, columns = lists.length, options = {}) {
  const rowMap = [0];
  for (const list of lists) rowMap.push(rowMap.at(-1) + list.length);
  const entries = lists.flat();
  return crsMatrix("A", f32, { rows: lists.length, columns, rowMap, entries, values: entries }, options);
}

export const path = (n) => tabulate(n, (v) => (v + 1 < n ? [v + 1] : []));
export const star = (n) => tabulate(n, (v) => [n >> 1].filter((hub) => hub !== v));
export const clique = (n) => tabulate(n, () => tabulate(n, (w) => w));
export const random = (n, seed, columns = n) => tabulate(n, (v) => randomIntegers(v % 6, seed + 977 * v, 0, columns));
export const grid = (width, height) =>
  tabulate(width * height, (v) => [v % width > 0 ? v - 1 : v, v >= width ? v - width : v]);

export function union(...graphs) {
  const all = [];
  for (const graph of graphs) {
    const offset = all.length;
    for (const list of graph) all.push(list.map((w) => w + offset));
  }
  return all;
}

export function shuffled(graph, seed) {
  const keys = randomIntegers(graph.length, seed, 0, 1e9);
  const order = [...graph.keys()].sort((a, b) => keys[a] - keys[b]);
  const numbers = [];
  for (const [place, v] of order.entries()) numbers[v] = place;
  return order.map((v) => graph[v].map((w) => numbers[w]));
}

function undirected(lists) {
  const sets = lists.map(() => new Set());
  for (const [v, list] of lists.entries()) {
    for (const w of list.filter((each) => each !== v)) {
      sets[v].add(w);
      sets[w].add(v);
    }
  }
  return sets.map((set) => [...set]);
}

export function transposed(lists, columns) {
  const result = tabulate(columns, () => []);
  for (const [row, list] of lists.entries()) for (const column of new Set(list)) result[column].push(row);
  return result;
}

async function take(view) {
  const elements = await elementsOf(view);
  view.dispose();
  return elements;
}

const upTo = (n) => tabulate(n, (k) => k);
const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);

/** The members of each group differ, and none has a colour beyond the number of its rivals. */
async function checkColoring({ colors: view, count }, size, groups) {
  const colors = await take(view);
  expect([colors.length, distinct(colors)]).toEqual([size, upTo(count)]);
  expect(groups.filter((group) => new Set(group.map((v) => colors[v])).size < group.length)).toEqual([]);
  const rivals = Array(size).fill(0);
  for (const group of groups) for (const v of group) rivals[v] += group.length - 1;
  expect(colors.filter((color, v) => color > rivals[v])).toEqual([]);
  return colors;
}

export async function checkBipartite(A, lists, side) {
  const result = await routines.graphColorBipartite(A, { side });
  if (side === "rows") return checkColoring(result, A.rows, transposed(lists, A.columns));
  return checkColoring(result, A.columns, lists.map(distinct));
}

async function checkMis2(A, graph) {
  const members = await take(await routines.graphMis2(A));
  expect(members).toEqual(distinct(members));
  const set = new Set(members);
  const touching = graph.map((list, v) => [v, ...list].filter((w) => set.has(w)).length);
  expect(touching.filter((count) => count > 1)).toEqual([]);
  expect(graph.filter((list, v) => ![v, ...list].some((w) => touching[w] === 1))).toEqual([]);
  return members;
}

async function checkCoarsening(A, graph, roots) {
  const { aggregates: view, count, coarse } = await routines.graphCoarsen(A);
  const aggregates = await take(view);
  expect(await take((await routines.graphAggregate(A)).aggregates)).toEqual(aggregates);
  expect([count, coarse.rows, coarse.columns]).toEqual(Array(3).fill(roots.length));
  expect(roots.map((root) => aggregates[root])).toEqual(upTo(count));
  const extend = (reached) => graph.map((list, v) => reached[v] || list.some((w) => reached[w] && same(v, w)));
  const same = (v, w) => aggregates[v] === aggregates[w];
  expect(extend(extend(graph.map((_, v) => roots[aggregates[v]] === v)))).not.toContain(false);

  const cuts = tabulate(count, () => new Map());
  for (const [v, list] of graph.entries()) {
    const cut = cuts[aggregates[v]];
    for (const w of list) if (!same(v, w)) cut.set(aggregates[w], (cut.get(aggregates[w]) ?? 0) + 1);
  }
  const [rowMap, entries, values] = await Promise.all([coarse.rowMap, coarse.entries, coarse.values].map(elementsOf));
  coarse.dispose();
  const rowOf = (a) => entries.slice(rowMap[a], rowMap[a + 1]).map((b, k) => [b, values[rowMap[a] + k]]);
  expect(tabulate(count, rowOf)).toEqual(cuts.map((cut) => [...cut].sort(([a], [b]) => a - b)));
  return aggregates;
}

/** From the first vertex of each component, the order is the textbook's. */
export async function checkRcm(A, lists) {
  const graph = undirected(lists);
  const numbers = await take(await routines.rcm(A));
  const order = [...graph.keys()].sort((a, b) => numbers[b] - numbers[a]);
  expect(order.map((v) => numbers[v])).toEqual(upTo(graph.length).reverse());
  const queue = [];
  const seen = new Set();
  for (let place = 0; place < graph.length; place++) {
    if (place === queue.length) seen.add(queue[queue.push(order[place]) - 1]);
    const fresh = graph[queue[place]].filter((w) => !seen.has(w));
    for (const w of fresh.sort((a, b) => graph[a].length - graph[b].length || a - b)) {
      queue.push(w);
      seen.add(w);
    }
  }
  expect(order).toEqual(queue);
  return numbers;
}

export const bandwidth = (lists, numbers) =>
  lists.reduce((most, list, v) => Math.max(most, ...list.map((w) => Math.abs(numbers[v] - numbers[w]))), 0);

async function checkTriangles(A, graph, edges) {
  const sets = graph.map((list) => new Set(list));
  let corners = 0;
  for (const edge of edges) {
    const [few, many] = edge.toSorted((a, b) => graph[a].length - graph[b].length);
    corners += graph[few].filter((w) => sets[many].has(w)).length;
  }
  const triangles = await routines.triangleCount(A);
  expect(triangles).toBe(corners / 3);
  return triangles;
}

/** Checks every routine, and gives the results. */
export async function checkAll(lists) {
  const A = matrixOf(lists);
  const graph = undirected(lists);
  const edges = graph.flatMap((list, v) => list.filter((w) => w < v).map((w) => [v, w]));
  const neighbourhoods = graph.map((list, v) => [v, ...list]);
  const members = await checkMis2(A, graph);
  const results = {
    colors: await checkColoring(await routines.graphColor(A), lists.length, edges),
    distance2: await checkColoring(await routines.graphColorDistance2(A), lists.length, neighbourhoods),
    rowColors: await checkBipartite(A, lists, "rows"),
    members,
    aggregates: await checkCoarsening(A, graph, members),
    numbers: await checkRcm(A, lists),
    triangles: await checkTriangles(A, graph, edges),
  };
  A.dispose();
  return results;
}
