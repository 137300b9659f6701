// Runs a check on every rank of a job.
import { Min } from "@granum/core";
import { type Communicator, initializeMpi } from "@granum/mpi";
import { check, demand } from "../support/check.js";

export async function checkOnRanks(trial: (world: Communicator) => Promise<void>): Promise<void> {
  const world = await initializeMpi();
  await check(() => trial(world));
  if (world.size === 1 && !process.exitCode) console.log("That was one rank. Now try it under mpirun -n 3.");
}

/** If `judge` throws on any rank, all ranks fail, so that none is left waiting in the next collective. */
export async function judgeTogether(world: Communicator, judge: () => void): Promise<void> {
  const firstWrong = (mine: number): Promise<number> => world.allreduce(mine, Min);
  try {
    judge();
  } catch (error) {
    await firstWrong(world.rank);
    throw error;
  }
  const wrong = await firstWrong(world.size);
  demand(wrong === world.size, `The answer is wrong on rank ${wrong}.`);
}
