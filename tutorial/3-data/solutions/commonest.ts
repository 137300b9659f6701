// Finds the commonest of some ids, which are too scattered to index an array of counts.
import { unorderedMap } from "@granum/containers";
import { i32, MaxLoc, parallelFor, parallelReduce, type View } from "@granum/core";
import { checkCommonest } from "../checks.js";

async function commonest(ids: View<i32>): Promise<number> {
  using counts = unorderedMap("counts", i32, i32, ids.size, { join: "sum" });
  parallelFor("count", ids.size, (i) => {
    counts.insert(ids[i], 1);
  });
  const { loc } = await parallelReduce(
    "fullest slot",
    counts.capacity,
    (slot) => (counts.validAt(slot) ? counts.valueAt(slot) : 0),
    MaxLoc,
  );
  // The map lives in the space, so it takes a kernel to read it.
  return parallelReduce("its key", 1, () => counts.keyAt(loc));
}

await checkCommonest(commonest);
