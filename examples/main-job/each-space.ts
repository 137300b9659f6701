// Runs some work on each execution space in turn.
import { defaultSpace, type ExecutionSpace, finalize, GranumError, initialize, type SpaceName } from "@granum/core";

/** Passes over a space that does not start, unless it is the only one. Gives a line on each space. */
export async function onEachSpace(
  names: readonly string[],
  work: (space: ExecutionSpace) => Promise<void>,
): Promise<string[]> {
  const notes: string[] = [];
  for (const name of names) {
    try {
      await initialize({ space: name as SpaceName });
    } catch (error) {
      if (names.length === 1 || !(error instanceof GranumError) || error.code !== "space") throw error;
      notes.push(`Left out ${name}: ${error.message}`);
      continue;
    }
    try {
      const space = defaultSpace();
      notes.push(`${space.name}: ${space.description}`);
      await work(space);
    } finally {
      await finalize();
    }
  }
  return notes;
}
