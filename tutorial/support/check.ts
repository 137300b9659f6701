// Runs an exercise's check and prints the verdict.
import { defaultSpace, finalize, GranumError, initialize, type SpaceName } from "@granum/core";

/** What a check says about an answer that runs, but is not right. */
export class Wrong extends Error {}

export function demand(condition: boolean, advice: string): void {
  if (!condition) throw new Wrong(advice);
}

/** Compares numbers up to the rounding that another order of summation may bring. */
export function same(what: string, got: unknown, expected: number | ArrayLike<number>, tolerance = 1e-11): void {
  if (typeof expected === "number") {
    const close = typeof got === "number" && Math.abs(got - expected) <= tolerance * (1 + Math.abs(expected));
    demand(close, `${what} is ${got}, but should be ${expected}.`);
    return;
  }
  const values = got as ArrayLike<number> | undefined;
  demand(values?.length === expected.length, `${what} has ${values?.length} elements, not ${expected.length}.`);
  for (let k = 0; k < expected.length; k++) same(`Element ${k} of ${what}`, values?.[k], expected[k], tolerance);
}

async function passesOn(space: SpaceName | undefined, trial: () => Promise<void>): Promise<boolean> {
  await initialize({ space });
  const { name } = defaultSpace();
  try {
    await trial().finally(finalize);
    console.log(`✓ Right on ${name}.`);
    return true;
  } catch (error) {
    if (!(error instanceof Wrong || error instanceof GranumError)) throw error;
    console.log(`✗ Not yet, on ${name}: ${error.message}`);
    process.exitCode = 1;
    return false;
  }
}

/** Tries the chosen space, and then Debug, where a race or a missing copy fails even on a machine with no GPU. */
export async function check(trial: () => Promise<void>): Promise<void> {
  const passed = await passesOn(undefined, trial);
  if (passed && process.env.GRANUM_SPACE !== "debug") await passesOn("debug", trial);
}
