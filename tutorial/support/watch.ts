// Records what an answer asks of Granum, so that a check can tell a parallel answer from a loop on the host.
import { addTool, type DeepCopyEvent, fence, type KernelEvent, type MemoryEvent } from "@granum/core";

export interface Watched<Result> {
  readonly result: Result;
  /** `ir` is the kernel as the compiler printed it. */
  readonly kernels: readonly (KernelEvent & { readonly ir: string })[];
  readonly copies: readonly DeepCopyEvent[];
  readonly allocations: readonly MemoryEvent[];
}

export async function watch<Result>(work: () => Result): Promise<Watched<Awaited<Result>>> {
  const kernels: (KernelEvent & { ir: string })[] = [];
  const copies: DeepCopyEvent[] = [];
  const allocations: MemoryEvent[] = [];
  const remove = addTool({
    beginKernel: (event, details) => kernels.push({ ...event, ir: details.explain().ir }),
    beginDeepCopy: (event) => copies.push(event),
    allocate: (event) => allocations.push(event),
  });
  try {
    const result = await work();
    await fence();
    return { result, kernels, copies, allocations };
  } finally {
    remove();
  }
}
