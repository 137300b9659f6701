// Starts WebGPU spaces for these tests, and makes their data.
import type { ExecutionSpace } from "@granum/core";
import { type WebGPUOptions, webgpu } from "@granum/webgpu";
import { create } from "webgpu";

const started = await webgpu().catch((error: Error) => error);
if (started instanceof Error) {
  if (process.env.GRANUM_CI) throw started;
  console.warn(`Skipping the WebGPU tests. ${started.message}`);
}

export const absent = started instanceof Error;
export const space = started as ExecutionSpace;

const held: unknown[] = [];

/** A space on a device that has only WebGPU's default limits, and no optional feature. */
export async function plainSpace(options: WebGPUOptions = {}) {
  const gpu = create([]);
  const adapter = (await gpu.requestAdapter()) as GPUAdapter;
  const device = await adapter.requestDevice();
  held.push(gpu, adapter, device);
  return { device, space: await webgpu({ ...options, device }) };
}

/** Whether the adapter is a real GPU, where the tests use sizes that make threads contend. */
export const real = !absent && !space.capabilities.software;

/** Varied whole numbers in [0, limit). */
export function wholes(count: number, seed: number, limit = 1000): number[] {
  let state = seed * 7919 + 1;
  return Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  });
}
