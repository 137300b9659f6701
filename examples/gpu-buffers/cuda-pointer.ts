// Granum and other CUDA code take turns on the same device memory. The driver's own calls stand for that code.
//   npx granum run examples/gpu-buffers/cuda-pointer.ts --space cuda
import { parallelFor, parallelReduce, u8, view } from "@granum/core";
import { pointerOf, streamOf, viewOfPointer } from "@granum/cuda";
import koffi from "koffi";

// This also makes the space's context current, which the driver's calls need.
const stream = streamOf();
const driver = koffi.load(process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1");
const allocate = driver.func("int cuMemAlloc_v2(_Out_ uint64_t *pointer, size_t bytes)");
const fill = driver.func("int cuMemsetD8Async(uint64_t pointer, uint8_t value, size_t bytes, uint64_t stream)");
const copy = driver.func("int cuMemcpyAsync(uint64_t target, uint64_t source, size_t bytes, uint64_t stream)");
const free = driver.func("int cuMemFree_v2(uint64_t pointer)");

function check(status: number): void {
  if (status !== 0) throw new Error(`The CUDA driver gave error ${status}.`);
}

// Their memory, as a view. All of the work is on one stream, so nothing needs a fence.
const n = 1000;
const address: [number | bigint] = [0];
check(allocate(address, n));
check(fill(address[0], 3, n, stream));
const theirs = viewOfPointer("theirs", u8, [n], address[0]);
parallelFor("add", n, (i) => {
  theirs[i] += i % 7;
});

// Our view, as a pointer.
const ours = view("ours", u8, [n]);
const { pointer, bytes } = pointerOf(ours);
check(copy(pointer, address[0], bytes, stream));
console.log(`The bytes add up to ${await parallelReduce("sum", n, (i) => ours[i])}.`);

theirs.dispose();
check(free(address[0]));
