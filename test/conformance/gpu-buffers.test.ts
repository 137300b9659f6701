// Views that share their memory with the program's own WebGPU or CUDA code.
import {
  ALL,
  createGraph,
  deepCopy,
  defaultSpace,
  f32,
  f64,
  fence,
  HostSpace,
  i32,
  parallelFor,
  partitionSpace,
  rangePolicy,
  u8,
  view,
  viewFrom,
} from "@granum/core";
import { pointerOf, streamOf, viewOfPointer } from "@granum/cuda";
import { bufferOf, deviceOf, viewOfBuffer } from "@granum/webgpu";
import koffi from "koffi";
import { expect, test, vi } from "vitest";
import { affineOf, sample } from "../support/affine.js";
import { elementsOf, expectError, onSpaces, tabulate } from "../support/index.js";

function affine(target, source, scale: number, shift: number, space = defaultSpace()) {
  parallelFor("affine", rangePolicy(0, target.size, { space }), (i) => {
    target[i] = (Math.imul(source[i], scale) + shift) | 0;
  });
}

onSpaces(["webgpu"], "a GPUBuffer", () => {
  const [mapRead, copySource, copyTarget, vertex, storage] = [1, 4, 8, 32, 128];
  const newBuffer = (size: number, usage = storage | copySource | copyTarget) =>
    deviceOf().createBuffer({ size, usage });
  const write = (buffer, offset: number, values: number[]) =>
    deviceOf().queue.writeBuffer(buffer, offset, Int32Array.from(values));

  /** Queues its copy at the call, as a draw would. */
  async function read({ buffer, offset = 0, size = buffer.size }) {
    const copy = newBuffer(size, mapRead | copyTarget);
    const encoder = deviceOf().createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, offset, copy, 0, size);
    deviceOf().queue.submit([encoder.finish()]);
    await copy.mapAsync(mapRead);
    return [...new Int32Array(copy.getMappedRange())];
  }

  test("from a view holds each result in turn, with no fence", async () => {
    const [x, y] = [viewFrom("x", i32, sample(301)), view("y", i32, [301])];
    affine(y, x, 2, 1);
    const range = bufferOf(y);
    const reads = [read(range)];
    affine(y, x, 3, 0);
    reads.push(read(range));
    deepCopy(y, sample(301, 1));
    reads.push(read(range));
    deepCopy(y, x);
    reads.push(read(range), read(bufferOf(y.subview([3, 10]))));
    expect(await Promise.all(reads)).toEqual([
      affineOf(sample(301), 2, 1),
      affineOf(sample(301), 3, 0),
      sample(301, 1),
      sample(301),
      sample(301).slice(3, 10),
    ]);
    expect(range.buffer.usage & vertex).toBe(vertex);
    expect(bufferOf(y).buffer).toBe(range.buffer);
  });

  test.each([1, 5, 4099])("as a view of %i is read and written in order with the program's writes", async (n) => {
    const words = 4 + 4 * Math.ceil(n / 4);
    const buffer = newBuffer(4 * words);
    write(buffer, 0, sample(words));
    const [x, y] = [viewOfBuffer("x", i32, [n], buffer, { byteOffset: 16 }), view("y", i32, [n])];
    affine(y, x, 2, 0);
    write(buffer, 0, sample(words, 1));
    affine(x, y, 1, 1);
    x.dispose();
    const expected = affineOf(sample(words).slice(4, 4 + n), 2, 1);
    expect(await read({ buffer })).toEqual(sample(words, 1).toSpliced(4, n, ...expected));
  });

  test("holds several views, in either layout", async () => {
    const buffer = newBuffer(64);
    write(buffer, 0, sample(16));
    const A = viewOfBuffer("A", i32, [2, 3], buffer, { layout: "left" });
    affine(viewOfBuffer("row", i32, [3], buffer, { byteOffset: 32 }), A.subview(1, ALL), 2, 0);
    expect(await read({ buffer })).toEqual(sample(16).toSpliced(8, 3, ...[1, 3, 5].map((k) => 2 * sample(16)[k])));
  });

  test("gets a graph's work in one command buffer", async () => {
    const [x, y] = [viewFrom("x", i32, sample(9)), view("y", i32, [9])];
    const range = bufferOf(x);
    using graph = createGraph("rounds", (root) =>
      tabulate(50, () => root.then(() => affine(y, x, 1, 2)).then(() => affine(x, y, 1, -1))),
    );
    const submit = vi.spyOn(deviceOf().queue, "submit");
    graph.submit();
    expect(submit.mock.calls.flatMap(([buffers]) => buffers)).toHaveLength(1);
    submit.mockRestore();
    expect(await read(range)).toEqual(affineOf(sample(9), 1, 50));
  });

  test("that does not suit is refused", async () => {
    const wrap =
      (buffer, options?, extent = 5) =>
      () =>
        viewOfBuffer("x", f32, [extent], buffer, options);
    await expectError(wrap(new Float32Array(8)), "argument", /no GPUBuffer/);
    await expectError(wrap(newBuffer(32, vertex)), "argument", /STORAGE/);
    await expectError(wrap(newBuffer(16)), "argument", /ends at byte 20/);
    await expectError(wrap(newBuffer(20)), "argument", /needs 32, and has 20/);
    await expectError(wrap(newBuffer(64), { byteOffset: 4 }), "argument", /multiple of 16/);
    await expectError(() => viewOfBuffer("x", u8, [4], newBuffer(32)), "argument", /8- or 16-bit/);
    const own = view("own", f32, [8]);
    await expectError(wrap(bufferOf(own).buffer), "argument", /share memory with view "own"/);
    await expectError(() => bufferOf(view("host", f32, [1], { space: HostSpace })), "space", /WebGPU space/);
    await expectError(() => createGraph("g", (root) => root.then(() => bufferOf(own))), "argument", /bufferOf.*step/);
    await expectError(() => pointerOf(own), "space", /Cuda space/);
    own.dispose();
    await expectError(() => bufferOf(own), "disposed");

    const buffer = newBuffer(32);
    const x = viewOfBuffer("x", i32, [5], buffer);
    buffer.destroy();
    await expectError(() => affine(x, view("y", i32, [5]), 1, 1), "device", /destroyed/);
    await expectError(() => elementsOf(x), "device", /destroyed/);
    x.dispose();
    await expectError(wrap(buffer), "argument", /destroyed/);
  });
});

onSpaces(["cuda"], "a CUDA pointer", () => {
  function driver(name: string, ...values) {
    const types = values.map((value) => (Array.isArray(value) ? "_Out_ uint64_t *" : "uint64_t"));
    const parameters = types.map((type, k) => `${type} p${k}`).join(", ");
    expect(koffi.load("libcuda.so.1").func(`int ${name}(${parameters})`)(...values), name).toBe(0);
  }

  function allocate(bytes: number): bigint {
    const address = [0];
    streamOf();
    driver("cuMemAlloc_v2", address, bytes);
    return BigInt(address[0]);
  }

  test.each(["the space", "a partition"])("from a view comes with a stream that is in order on %s", async (where) => {
    const space = where === "the space" ? defaultSpace() : partitionSpace(defaultSpace(), [1])[0];
    const n = 100_003;
    const [x, y, z] = [viewFrom("x", i32, sample(n)), view("y", i32, [n]), view("z", i32, [n - 3], { space })];
    affine(y, x, 2, 1, space);
    const [from, to] = [pointerOf(y.subview([3, n])), pointerOf(z)];
    expect([from.bytes, from.stream, to.stream]).toEqual([4 * (n - 3), streamOf(space), streamOf(space)]);
    driver("cuMemcpyAsync", to.pointer, from.pointer, from.bytes, from.stream);
    affine(y, x, 0, 0, space);
    expect(await elementsOf(z)).toEqual(affineOf(sample(n), 2, 1).slice(3));
    await fence();
  });

  test.each([0, 4, 16])("as a view from byte %i leaves the rest of its allocation alone", async (byteOffset) => {
    const [n, words] = [4099, 4110];
    const pointer = allocate(4 * words);
    const [all, y] = [viewFrom("all", i32, sample(words)), view("y", i32, [n])];
    driver("cuMemcpyAsync", pointer, pointerOf(all).pointer, 4 * words, streamOf());
    const x = viewOfPointer("x", i32, [n], pointer, { byteOffset });
    affine(y, x, 2, 0);
    affine(x, y, 1, 1);
    x.dispose();
    driver("cuMemcpyAsync", pointerOf(all).pointer, pointer, 4 * words, streamOf());
    const first = byteOffset / 4;
    const expected = affineOf(sample(words).slice(first, first + n), 2, 1);
    expect(await elementsOf(all)).toEqual(sample(words).toSpliced(first, n, ...expected));
    driver("cuMemFree_v2", pointer);
  });

  test("that does not suit is refused", async () => {
    const pointer = allocate(1024);
    const wrap =
      (address, extent = 4) =>
      () =>
        viewOfPointer("x", f64, [extent], address);
    await expectError(wrap(0n), "argument", /device address/);
    await expectError(wrap("0x10"), "argument", /device address/);
    await expectError(wrap(4096n), "argument", /no allocation/);
    await expectError(wrap(pointer + 4n), "argument", /multiple of 8/);
    await expectError(wrap(pointer, 2 ** 24), "argument", /allocation ends/);
    const own = view("own", f64, [8]);
    await expectError(wrap(pointerOf(own).pointer + 16n), "argument", /share memory with view "own"/);
    await expectError(() => pointerOf(view("host", f32, [1], { space: HostSpace })), "space", /Cuda space/);
    await expectError(() => bufferOf(own), "space", /WebGPU space/);
    driver("cuMemFree_v2", pointer);
    expect(await elementsOf(own)).toEqual(Array(8).fill(0));
  });
});
