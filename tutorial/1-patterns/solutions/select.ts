// Lists, in order, the positions at which x exceeds a limit, and gives their count.
import { type i32, parallelScan, type View } from "@granum/core";
import { checkSelect } from "../checks.js";

async function select(x: View, limit: number, chosen: View<i32>): Promise<number> {
  return parallelScan(
    "select",
    x.size,
    (i) => (x[i] > limit ? 1 : 0),
    (i, before, through) => {
      if (through > before) chosen[before] = i;
    },
  );
}

await checkSelect(select);
