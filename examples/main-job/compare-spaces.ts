// Times y^T A x and a 3-D Poisson solve on each space.
import type { ExecutionSpace } from "@granum/core";
import { onEachSpace } from "./each-space.js";
import { type Measurement, printTable, type Row } from "./measure.js";
import { poissonMatrix } from "./poisson.js";
import { type System, solve, systemOf } from "./solve.js";
import { plainYAx, yAx } from "./y-a-x.js";

const allSpaces = ["serial", "threads", "native", "webgpu", "cuda", "debug"];

/** The order of the dense matrix, and the side of the grid. */
function sizesFor(space: ExecutionSpace): [n: number, side: number] {
  if (space.name === "Debug") return [128, 6];
  return space.capabilities.software ? [256, 10] : [4096, 64];
}

export async function compareSpaces(only: string | undefined): Promise<void> {
  const dense: Row[] = [];
  const sparse: Row[] = [];
  const plainProducts = new Map<number, Measurement>();
  const systems = new Map<number, System>();

  const notes = await onEachSpace(only ? [only] : allSpaces, async (space) => {
    console.log(`Running on ${space.name}`);
    const [n, side] = sizesFor(space);

    const plain = plainProducts.get(n) ?? (await plainYAx(n));
    plainProducts.set(n, plain);
    const product = await yAx(n, space, plain.result);
    dense.push({ problem: `y^T A x, ${n}^2`, space: space.name, ...product, plainSeconds: plain.seconds });

    const system = systems.get(side) ?? (await systemOf(`Poisson CG, ${side}^3`, poissonMatrix(side)));
    systems.set(side, system);
    sparse.push({ problem: system.name, space: space.name, ...(await solve(system, space.name)) });
  });
  printTable([...dense, ...sparse], notes);
}
