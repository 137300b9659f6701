// Lists, in order, the positions at which x exceeds a limit, and gives their count.
import { type i32, parallelScan, type View } from "@granum/core";
import { checkSelect } from "../checks.js";

async function select(x: View, limit: number, chosen: View<i32>): Promise<number> {
  return parallelScan(
    "select",
    x.size,
    // TODO: give 1 for a position that is chosen, and 0 for the others.
    (i) => 0,
    (i, before, through) => {
      // TODO: `before` counts the chosen positions below i. If i is chosen, that is its place in the list.
    },
  );
}

await checkSelect(select);
