// Seeded random IR, rich in what the passes look for: repeated indices, aliases, early exits and small local buffers.
import { and, i32, le, lt, op, parameter, value } from "@granum/compiler/ir";

export const viewLength = 8;

export function randomCode(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  const below = (n) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 8) % n;
  };
  const pick = (list) => list[below(list.length)];
  const parameters = [0, 1].map((slot) => parameter("i32", slot, "p"));
  const views = [0, 0, 1].map((alias, view) => ({
    ...{ kind: "view", name: `x${view}`, scalar: "i32", pitch: 4 },
    ...{ view, alias, byteOffset: 0 },
  }));
  const locals = ["a", "b"].map((name) => ({ kind: "local", name, scalar: "i32", pitch: 4, length: 4 }));
  const variables = ["u", "v", "w"].map((name) => ({ type: "i32", lanes: 1, name }));
  let sites = 0;

  const expr = (seen, depth = 2) => {
    if (depth === 0 || below(3) === 0) return below(5) === 0 ? i32(below(9) - 2) : pick(seen.values.slice(-5));
    return op(pick(["add", "sub", "mul", "xor", "min"]), [expr(seen, depth - 1), expr(seen, depth - 1)]);
  };
  const test = (seen) => op(pick(["lt", "le", "ne"]), [expr(seen, 1), expr(seen, 1)]);

  function place(seen, out) {
    if (below(3) === 0) {
      const index = below(12) === 0 ? expr(seen, 1) : pick([i32(below(4)), ...seen.indices]);
      return { buffer: pick(locals), index: op("and", [index, i32(3)]) };
    }
    const base = pick([...parameters, ...seen.indices, expr(seen, 1)]);
    if (below(6) > 0) return { buffer: pick(views), index: op("add", [op("and", [base, i32(3)]), i32(below(2))]) };
    const condition = and(le(i32(0), base), lt(base, i32(viewLength)));
    out.push({ kind: "check", condition, site: { id: sites++, kind: "bounds", parts: [""], types: [] }, details: [] });
    return { buffer: pick(views), index: base };
  }

  function counted(seen, depth) {
    const [label, index] = [{ name: "f" }, value("i32", "k")];
    const end = below(2) ? i32(below(5)) : op("and", [expr(seen, 1), i32(3)]);
    const inner = {
      values: [...seen.values, index],
      indices: [...seen.indices, index],
      labels: [...seen.labels, label],
    };
    const range = below(5) ? { begin: i32(0), end, step: 1 } : { begin: end, end: i32(-1), step: -2 };
    return { kind: "for", label, index, ...range, body: block(inner, depth) };
  }

  function endless(seen, depth) {
    const [label, variable, count] = [{ name: "l" }, { type: "i32", lanes: 1, name: "n" }, value("i32", "n")];
    const body = [
      { kind: "read", variable, result: count },
      { kind: "assign", variable, value: op("add", [count, i32(1)]) },
      { kind: "if", condition: lt(count, i32(below(4))), ifTrue: [], ifFalse: [{ kind: "break", label }] },
      ...block({ ...seen, labels: [...seen.labels, label] }, depth),
    ];
    return [
      { kind: "assign", variable, value: i32(0) },
      { kind: "loop", label, body },
    ];
  }

  function block(outer, depth, length = below(5), out = []) {
    const seen = { ...outer, values: [...outer.values] };
    const define = () => seen.values[seen.values.push(value("i32", "t")) - 1];
    for (let k = 0; k < length; k++) {
      const choice = below(depth > 0 ? 16 : 10);
      if (choice < 2) out.push({ kind: "read", variable: pick(variables), result: define() });
      else if (choice < 5) out.push({ kind: "assign", variable: pick(variables), value: expr(seen) });
      else if (choice < 8) out.push({ kind: "load", ...place(seen, out), result: define() });
      else if (choice < 9 || (choice < 10 && below(3)))
        out.push({ kind: "store", ...place(seen, out), value: expr(seen) });
      else if (choice < 10)
        out.push({ kind: "atomic", op: "add", ...place(seen, out), operands: [expr(seen)], result: define() });
      else if (choice < 13) {
        const ifFalse = below(2) ? block(seen, depth - 1) : [];
        out.push({ kind: "if", condition: test(seen), ifTrue: block(seen, depth - 1), ifFalse });
      } else if (choice < 14) {
        const label = { name: "s" };
        out.push({ kind: "scope", label, body: block({ ...seen, labels: [...seen.labels, label] }, depth - 1, 5) });
      } else out.push(...(below(4) ? [counted(seen, depth - 1)] : endless(seen, depth - 1)));
    }
    if (seen.labels.length > 0 && below(3) === 0) out.push({ kind: "break", label: pick(seen.labels) });
    return out;
  }

  const start = [
    ...locals.map((buffer) => ({ kind: "allocate", buffer })),
    ...variables.map((variable, k) => ({ kind: "assign", variable, value: parameters[k % 2] })),
  ];
  const body = block({ values: parameters, indices: [], labels: [] }, 3, 10, start);
  const tail = variables.slice(1).map((variable) => {
    const result = value("i32", "r");
    body.push({ kind: "read", variable, result });
    return op("mul", [result, result]);
  });
  return { block: body, tail };
}
