// Random control flow must give the same memory whether its iterations run alone or as the lanes of a vector.
import { add, and, convert, i32, lt, op, u32, validateKernel, value } from "@granum/compiler/ir";
import { expect, test } from "vitest";
import { eagerTarget, kernelOf, load, run, scalarTarget, seeded, store, viewBuffer } from "./harness.js";

const n = 83;
const [wholes, reals, output, counts] = [
  viewBuffer(0, "i32"),
  viewBuffer(1, "f64"),
  viewBuffer(2, "f64"),
  viewBuffer(3, "i32"),
];

function randomKernel(seed) {
  const random = seeded(seed);
  const pick = (list) => list[random(list.length)];
  const local = { kind: "local", name: "local", scalar: "i32", pitch: 4, length: 4 };
  const low = (expr, mask) => and(expr, i32(mask));

  return kernelOf(1, 4, ([i], body) => {
    const fill = (outer, depth, out) => {
      const scope = { ...outer, values: [...outer.values], variables: [...outer.variables] };
      const read = (variable, block = out) => {
        block.push({ kind: "read", variable, result: value(variable.type) });
        return block.at(-1).result;
      };
      const whole = () => {
        const [a, b] = [0, 1].map(() => (random(4) ? pick(scope.values) : i32(random(7))));
        return random(2) ? a : op(pick(["add", "sub", "xor", "mul", "min"]), [a, b]);
      };
      const typed = (type) => (type === "bool" ? test() : convert(type, whole()));
      const test = () =>
        random(3) ? lt(low(whole(), 7), i32(random(8))) : lt(convert("f64", whole()), convert("f64", whole()));
      const inner = (extra = {}) => fill({ ...scope, ...extra }, depth + 1, []);
      const label = { name: "label" };
      const labels = [...scope.labels, label];
      const actions = [
        () =>
          scope.values.push(
            load(wholes, pick([i, add(i, i32(3)), add(i, i), low(add(i, i32(9)), 31), low(whole(), 63)]), out),
          ),
        () => scope.values.push(convert("i32", load(reals, pick([i, low(whole(), 63)]), out))),
        () => scope.values.push(convert("i32", read(pick(scope.variables)))),
        () => scope.values.push(load(local, low(whole(), 3), out)),
        () => store(local, low(whole(), 3), whole(), out),
        () => {
          const variable = { type: pick(["i32", "f64", "bool"]), lanes: 1, name: "x" };
          out.push({ kind: "assign", variable, value: typed(variable.type) });
          scope.variables.push(variable);
        },
        () => {
          const variable = pick(scope.variables);
          out.push({ kind: "assign", variable, value: typed(variable.type) });
        },
        () => {
          const index = pick([i, add(add(i, i), i32(n))]);
          store(output, index, add(op("mul", [load(output, index, out), convert("f64", i32(-1))]), typed("f64")), out);
        },
        () => out.push({ kind: "atomic", op: "add", buffer: counts, index: low(whole(), 7), operands: [whole()] }),
      ];
      const nesting = [
        () => out.push({ kind: "if", condition: test(), ifTrue: inner(), ifFalse: random(2) ? inner() : [] }),
        () => {
          const [ifTrue, ifFalse] = [0, 1].map(() => {
            const block = inner({ labels: [] });
            store(output, i, typed("f64"), block);
            return block;
          });
          out.push({ kind: "if", condition: test(), ifTrue, ifFalse });
        },
        () => out.push({ kind: "scope", label, body: inner({ labels }) }),
        () => {
          const index = value("i32");
          const step = pick([1, 1, 2, -1]);
          const begin = pick([i32(0), i, low(whole(), 3)]);
          const end = add(begin, op("mul", [pick([i32(5), low(whole(), 7)]), i32(Math.sign(step))]));
          out.push({
            kind: "for",
            label,
            index,
            begin,
            end,
            step,
            body: inner({ labels, values: [...scope.values, index] }),
          });
        },
        () => {
          const trips = { type: "i32", lanes: 1, name: "trips" };
          out.push({ kind: "assign", variable: trips, value: low(whole(), 3) });
          const head = [];
          const left = read(trips, head);
          head.push({ kind: "if", condition: lt(left, i32(1)), ifTrue: [{ kind: "break", label }], ifFalse: [] });
          head.push({ kind: "assign", variable: trips, value: add(left, i32(-1)) });
          out.push({ kind: "loop", label, body: [...head, ...inner({ labels, values: [...scope.values, left] })] });
        },
      ];
      for (let k = 1 + random(depth === 0 ? 10 : 4); k > 0; k--) pick(depth < 4 && random(5) < 2 ? nesting : actions)();
      for (const variable of random(2) ? scope.variables : []) {
        const doubled = op("mul", [load(counts, add(i, i32(8)), out), i32(3)]);
        store(counts, add(i, i32(8)), add(doubled, convert("i32", read(variable))), out);
      }
      if (scope.labels.length > 0 && random(3) === 0) out.push({ kind: "break", label: pick(scope.labels) });
      return out;
    };
    const first = { type: "i32", lanes: 1, name: "first" };
    body.push({ kind: "allocate", buffer: local }, { kind: "assign", variable: first, value: i32(1) });
    fill({ values: [i, load(wholes, i, body), load(wholes, i32(5), body)], variables: [first], labels: [] }, 0, body);
  });
}

test("lanes do what their iterations would", () => {
  const programs = Number(process.env.GRANUM_MASK_PROGRAMS ?? 60);
  for (let seed = 0; seed < programs; seed++) {
    const kernel = randomKernel(seed);
    validateKernel(kernel, "machine");
    const [alone, together] = [scalarTarget, { ...eagerTarget, vectorBytes: seed % 3 ? 16 : 8 }].map((target) => {
      const random = seeded(seed);
      const views = [
        Int32Array.from({ length: 2 * n }, () => random(40) - 9),
        Float64Array.from({ length: n }, () => random(1000) / 7),
        new Float64Array(3 * n),
        new Int32Array(n + 8),
      ];
      const { program } = run(kernel, [0, n], views, target);
      return { views: views.map((view) => view.join()), notes: program.notes };
    });
    expect(together.notes.join()).toMatch(/is vectorised/);
    expect(together.views, `seed ${seed}`).toEqual(alone.views);
  }
});

test("a lane that is not running neither loads nor faults", () => {
  const site = { id: 0, kind: "bounds", parts: ["", ""], types: ["i32"] };
  const kernel = kernelOf(
    1,
    3,
    ([i], out) => {
      const index = load(wholes, i, out);
      const ifTrue = [
        { kind: "check", condition: lt(convert("u32", index), u32(n)), site, details: [convert("u32", index)] },
      ];
      store(output, i, load(reals, index, ifTrue), ifTrue);
      out.push({ kind: "if", condition: lt(index, i32(1000)), ifTrue, ifFalse: [] });
    },
    { sites: [site] },
  );
  const indices = Int32Array.from({ length: n }, (_, i) => (i % 3 ? n - 1 - i : 2 ** 28 + i));
  const source = Float64Array.from({ length: n }, (_, i) => i + 0.5);
  const target = new Float64Array(n).fill(-7);
  expect(run(kernel, [0, n], [indices, source, target], eagerTarget).fault).toBeUndefined();
  expect(target).toEqual(Float64Array.from(indices, (index) => source[index] ?? -7));

  indices.set([500, 600], 13);
  expect(run(kernel, [0, n], [indices, source, target], eagerTarget).fault?.slice(0, 3)).toEqual([1, 0, 500]);
});
