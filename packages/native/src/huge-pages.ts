// Asks Linux to back HostSpace with huge pages, which spares a streaming kernel most of its address translations.
import { hostHeap } from "@granum/core/backend";
import koffi from "koffi";

const MADV_HUGEPAGE = 14;
const wasmPageBytes = 65_536;

/** Covers the heap's whole reservation, so later growth too. It is advice: the system's own setting decides. */
export function adviseHugePages(): void {
  if (process.platform !== "linux") return;
  const { memory, maximumPages } = hostHeap();
  const madvise = koffi.load(null).func("int madvise(void *start, size_t bytes, int advice)");
  madvise(new Uint8Array(memory.buffer, 0, 1), maximumPages * wasmPageBytes, MADV_HUGEPAGE);
}
