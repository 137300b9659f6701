// The checks of lesson 7.
import { addTool, f64, i32, region, type TuningRequest, toArray, type View, view, viewFrom } from "@granum/core";
import { type Atoms, fccLattice, kineticEnergy } from "../../examples/molecular-dynamics/atoms.js";
import { check, demand, same } from "../support/check.js";
import { noise, problems, shapes, viewsOf } from "../support/data.js";
import { watch } from "../support/watch.js";

export const checkThermostat = (answer: (atoms: Atoms, target: number) => Promise<void>): Promise<void> =>
  check(async () => {
    const lattice = fccLattice(3, 0.8442, f64);
    const start = noise(3 * lattice.count, 1);
    using velocities = viewFrom("velocities", f64, start, { extents: [lattice.count, 3] });
    const targets = noise(12, 2).map((value) => 1.5 + value);
    const { copies, allocations } = await watch(async () => {
      for (const target of targets) await answer({ ...lattice, velocities }, target);
    });
    for (const owned of [lattice.positions, lattice.velocities, lattice.forces]) owned.dispose();

    const squares = start.reduce((sum, v) => sum + v * v, 0);
    const scale = Math.sqrt((targets[11] * (start.length - 3)) / squares);
    const expected = start.map((v) => scale * v);
    same("velocities", await toArray(velocities), expected);
    demand(copies.length === 0, `The velocities are right, but 12 calls made ${copies.length} copies. None is needed.`);
    demand(
      allocations.length === 0,
      `The velocities are right, but the view "${allocations[0]?.label}" is not needed.`,
    );
  });

export const checkOwnTool = (answer: (work: () => Promise<void>) => Promise<Record<string, number>>): Promise<void> =>
  check(async () => {
    const atoms = fccLattice(2, 0.8442, f64);
    const launch = async (times: number): Promise<void> => {
      for (let k = 0; k < times; k++) await kineticEnergy(atoms);
    };
    const counts = await answer(async () => {
      await launch(1);
      await region("step", async () => {
        await region("read", () => launch(5));
        await launch(3);
      });
    });
    for (const [name, count] of Object.entries({ step: 3, read: 5, "": 1 })) {
      same(`The count of "${name}"`, counts[name], count);
    }
    await launch(1);
    demand(counts[""] === 1, "The counts are right, but the tool still listens. Call what addTool returned.");
  });

export const checkTuning = (answer: (A: View<f64, 2>, B: View<f64, 2>) => Promise<void>): Promise<void> =>
  check(async () => {
    // A tuner that takes each candidate in turn.
    let turn = 0;
    const asked: TuningRequest[] = [];
    addTool({
      tune(request) {
        if (request.kind !== "user") return undefined;
        asked.push(request);
        const choices = Object.entries(request.variables).map(([name, { length }]) => [name, turn % length]);
        return { choices: Object.fromEntries(choices) };
      },
    });
    const candidates = (): number =>
      Math.max(0, ...Object.values(asked.at(-1)?.variables ?? {}).map(({ length }) => length));
    for (const problem of problems) {
      const { n, m } = problem;
      const [, A] = viewsOf(problem);
      const expected = problem.A.map((_, k) => problem.A[(k % n) * m + Math.floor(k / n)]);
      for (turn = 0; turn === 0 || turn < candidates(); turn++) {
        const B = view("B", f64, [m, n]);
        await answer(A, B);
        same("B", await toArray(B), expected);
      }
      demand(candidates() >= 3, "B is right, but the tuner had no three candidates to choose from. Use tune.");
      demand(asked[0].size.length > 0, "B is right, but every size would share one result. Pass { size }.");
    }
  });

export const checkRace = (answer: (A: View<f64, 2>) => void): Promise<void> =>
  check(async () => {
    for (const n of [19, 6]) {
      const entries = noise(n * n, 1);
      const A = viewFrom("A", f64, entries, { extents: [n, n] });
      const { allocations } = await watch(() => answer(A));
      const expected = entries.map((value, k) => (value - entries[(k % n) * n + Math.floor(k / n)]) / 2);
      same("A", await toArray(A), expected);
      demand(allocations.length === 0, "A is right, but it took a second view.");
    }
  });

export const checkRefused = (answer: (A: View<i32, 2>) => Promise<number>): Promise<void> =>
  check(async () => {
    for (const [n, m] of shapes) {
      const entries = noise(n * m, 2).map((value) => Math.ceil(1000 * Math.abs(value)));
      const sharing = entries.filter((value, k) => {
        const row = Math.floor(k / m) + 1;
        return Array.from({ length: row - 1 }, (_, d) => d + 2).some((d) => row % d === 0 && value % d === 0);
      });
      same("The count", await answer(viewFrom("A", i32, entries, { extents: [n, m] })), sharing.length);
    }
  });
