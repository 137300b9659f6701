// Finds the commonest of some ids, which are too scattered to index an array of counts.
import { unorderedMap } from "@granum/containers";
import { i32, MaxLoc, parallelFor, parallelReduce, type View } from "@granum/core";
import { checkCommonest } from "../checks.js";

async function commonest(ids: View<i32>): Promise<number> {
  using counts = unorderedMap("counts", i32, i32, ids.size, { join: "sum" });
  // TODO: insert each id with the value 1. Then reduce with MaxLoc over the counts.capacity slots, some of them empty.
  const loc = 0;
  // The map lives in the space, so it takes a kernel to read it.
  return parallelReduce("its key", 1, () => counts.keyAt(loc));
}

await checkCommonest(commonest);
