import { f32, f64, parallelFor, view, viewFrom } from "@granum/core";
import { bdf, newton, rungeKutta } from "@granum/kernels/ode";
import { expect, it } from "vitest";
import { elementsOf, expectClose, expectError, onEverySpace } from "../../../test/support/index.js";

/** y' = cos(t) y and z' = -z^2, which depends on time and is not linear. */
const mixed = (t, y, rates) => {
  rates[0] = Math.cos(t) * y[0];
  rates[1] = -y[1] * y[1];
};
const errorAt = (t, y) => Math.hypot(y[0] - Math.exp(Math.sin(t)), y[1] - 1 / (1 + t));

const robertson = (_, y, rates) => {
  rates[0] = -0.04 * y[0] + 1e4 * y[1] * y[2];
  rates[2] = 3e7 * y[1] * y[1];
  rates[1] = -rates[0] - rates[2];
};

// The routines are plain JavaScript too, so their mathematics is tested without compiling.
it.each([
  ["euler", 1],
  ["heun-euler", 2],
  ["fehlberg12", 2],
  ["bogacki-shampine", 3],
  ["rk4", 4],
  ["fehlberg45", 5],
  ["cash-karp", 5],
  ["dormand-prince", 5],
])("%s has order %i", (method, order) => {
  const errors = [40, 80].map((steps) => {
    const y = Float64Array.of(1, 1);
    expect(rungeKutta(mixed, y, 0, 2, { method, steps })).toEqual({ success: true, time: 2, steps });
    return errorAt(2, y);
  });
  expect(Math.log2(errors[0] / errors[1])).toBeGreaterThan(order - 0.25);
});

it.each(["heun-euler", "fehlberg12", "bogacki-shampine", "fehlberg45", "cash-karp", "dormand-prince", "bdf"])(
  "%s follows its tolerance, backwards too",
  (method) => {
    const y = Float64Array.of(Math.exp(Math.sin(3)), 1 / 4);
    const result = (method === "bdf" ? bdf : rungeKutta)(mixed, y, 3, 0, { method, relativeTolerance: 1e-8 });
    expect([result.success, result.time]).toEqual([true, 0]);
    expect(errorAt(0, y)).toBeLessThan(1e-5);
  },
);

it.each(["heun-euler", "bogacki-shampine", "dormand-prince", "bdf"])(
  "%s feels a periodic force from rest",
  (method) => {
    const y = Float64Array.of(0);
    const forced = (t, _, rates) => rates.set([Math.sin(t) ** 2]);
    expect((method === "bdf" ? bdf : rungeKutta)(forced, y, 0, 4 * Math.PI, { method }).success).toBe(true);
    expect(y[0]).toBeCloseTo(2 * Math.PI, 3);
  },
);

it("ends without success at a blow-up, at NaN and when the steps run out", () => {
  const square = (_, y, rates) => rates.set([y[0] ** 2]);
  for (const integrate of [rungeKutta, bdf]) {
    const { success, time } = integrate(square, Float64Array.of(1), 0, 2);
    expect([success, Math.abs(time - 1) < 1e-3]).toEqual([false, true]);
    expect(integrate(square, Float64Array.of(Number.NaN), 0, 2)).toMatchObject({ success: false, time: 0 });
    expect(integrate(robertson, Float64Array.of(1, 0, 0), 0, 40, { maxSteps: 20 })).toMatchObject({
      success: false,
      steps: 20,
    });
  }
  expect(newton((x, f) => f.set([x[0] ** 2 + 1]), Float64Array.of(3)).converged).toBe(false);
});

onEverySpace("one system in each thread", (space) => {
  const pick = () => (space.size(1, 0) === 0 && space.gpu ? f32 : f64);

  it("integrates oscillators of many frequencies", async () => {
    const dtype = pick();
    const y = viewFrom("y", dtype, Array(19).fill([1, 0]).flat(), { extents: [19, 2] });
    const reached = view("reached", dtype, [19]);
    parallelFor("oscillate", 19, (i) => {
      const spring = (_, state, rates) => {
        rates[0] = (i / 4) * state[1];
        rates[1] = (-i / 4) * state[0];
      };
      rungeKutta(spring, y[i], 0, 1, { method: "rk4", steps: 200 });
      reached[i] = rungeKutta(spring, y[i], 1, 2, { relativeTolerance: dtype === f32 ? 1e-5 : 1e-9 }).time;
    });
    expect(await elementsOf(reached)).toEqual(Array(19).fill(2));
    expectClose(
      await elementsOf(y),
      Array.from({ length: 19 }, (_, i) => [Math.cos(i / 2), -Math.sin(i / 2)]).flat(),
      dtype === f32 ? 1e-4 : 1e-7,
    );
  });

  it("integrates Robertson's stiff reactions in few steps", async () => {
    const dtype = pick();
    const y = viewFrom("y", dtype, [1, 0, 0, 1, 0, 0], { extents: [2, 3] });
    const steps = view("steps", dtype, [2]);
    parallelFor("react", 2, (i) => {
      const result = bdf(robertson, y[i], 0, i === 0 ? 40 : 4e3, { absoluteTolerance: 1e-10 });
      steps[i] = result.success ? result.steps : Infinity;
    });
    expect(Math.max(...(await elementsOf(steps)))).toBeLessThan(600);
    // From SciPy's Radau with a relative tolerance of 1e-12.
    const expected = [0.715827069, 9.18553476e-6, 0.284163746, 0.183202258, 8.94237125e-7, 0.816796848];
    expectClose(
      (await elementsOf(y)).map((value, k) => value / expected[k]),
      Array(6).fill(1),
      dtype === f32 ? 3e-3 : 5e-5,
    );
  });

  it("finds where a circle meets a line, with a Jacobian and without", async () => {
    const dtype = pick();
    const found = view("found", dtype, [9, 4]);
    parallelFor("roots", 9, (i) => {
      const f = (x, residuals) => {
        residuals[0] = x[0] ** 2 + x[1] ** 2 - 1;
        residuals[1] = x[1] - i * x[0];
      };
      const jacobian = (x, J) =>
        [2 * x[0], 2 * x[1], -i, 1].map((entry, k) => {
          J[k] = entry;
          return entry;
        });
      const [first, second] = [new Float64Array([2, 3]), new Float64Array([2, 3])];
      if (newton(f, first).converged && newton(f, second, { jacobian }).converged)
        [...first, ...second].map((value, k) => found.set(i, k, value));
    });
    expectClose(
      await elementsOf(found),
      Array.from({ length: 9 }, (_, i) => [1, i, 1, i].map((side) => side / Math.hypot(1, i))).flat(),
      dtype === f32 ? 1e-4 : 1e-9,
    );
  });

  it("says when a method needs a number of steps", async () => {
    const y = view("y", f32, [1, 2]);
    await expectError(
      () => parallelFor("euler", 1, (i) => void rungeKutta(mixed, y[i], 0, 1, { method: "euler" })),
      "kernel",
      /Give `steps`/,
    );
  });
});
