// What happens to a launch when a worker fails, on a backend that plugs its own executor into the pool.
import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { emitWasm } from "@granum/compiler/cpu";
import { f64, finalize, parallelFor, rangePolicy, view } from "@granum/core";
import { createCpuBackend, createSpace, hostBuffer, hostMemory } from "@granum/core/backend";
import { afterEach, expect, test, vi } from "vitest";
import { expectError, tabulate } from "../../../../test/support/index.js";
import { createExecutor, modes } from "./saboteur.cjs";

const { address } = hostMemory.allocate(8, true);
const control = new Int32Array(hostBuffer(), address, 2);
const n = 4096;

const backends = [];

function sabotagedSpace() {
  const backend = createCpuBackend({
    name: "Sabotaged",
    description: "WebAssembly on unreliable workers",
    threads: 3,
    createExecutor,
    executorPath: fileURLToPath(new URL("saboteur.cjs", import.meta.url)),
    target: { vectorBytes: 16, native: false },
    build(program) {
      // A kernel that looks this costly is shared from its first launch on.
      program.split.cost = 1e7;
      const { bytes, constants } = emitWasm(program, { shared: true, memory64: false, relaxedSimd: false });
      const code = Uint8Array.from([...new Uint8Array(Float64Array.of(address).buffer), ...bytes]);
      return { code, constants, print: () => "" };
    },
  });
  backends.push(backend);
  return createSpace(backend);
}

function squares(space, mode) {
  const x = view("x", f64, [n]);
  control.set([mode, 0]);
  parallelFor("squares", rangePolicy(0, n, { space }), (i) => {
    x[i] = i * i;
  });
  return [...x.data];
}

const expected = tabulate(n, (i) => i * i);

afterEach(async () => {
  await finalize();
  await backends.pop().close();
});

test("a worker that exits is a device error, and new workers take over", async () => {
  const space = sabotagedSpace();
  await expectError(() => squares(space, modes.exit), "device", /"squares" did not finish: a worker thread died/);
  expect(squares(space, modes.behave)).toEqual(expected);
  expect(control[1]).toBe(1);
});

test("an exception in a worker is a device error that quotes it", async () => {
  const space = sabotagedSpace();
  await expectError(() => squares(space, modes.throw), "device", /out of luck/);
  expect(squares(space, modes.behave)).toEqual(expected);
});

/** Runs a first launch, and gives the workers that it started. */
async function startWorkers(space) {
  const workers = [];
  const note = (worker) => workers.push(once(worker, "online").then(() => worker));
  process.on("worker", note);
  expect(squares(space, modes.behave)).toEqual(expected);
  await setImmediate();
  process.off("worker", note);
  expect(workers.length).toBe(2);
  return Promise.all(workers);
}

test("workers that are terminated while idle are replaced", async () => {
  const space = sabotagedSpace();
  const workers = await startWorkers(space);
  await Promise.all(workers.map((worker) => worker.terminate()));
  expect(squares(space, modes.behave)).toEqual(expected);
});

test("workers that are terminated in a launch give a device error", async () => {
  const space = sabotagedSpace();
  const workers = await startWorkers(space);
  vi.stubGlobal("onCallerRun", () => {
    for (const worker of workers.splice(0)) worker.terminate();
  });
  await expectError(() => squares(space, modes.hang), "device", /a worker thread died/);
  expect(squares(space, modes.behave)).toEqual(expected);
});
