// Finds an adapter, and opens a device with all the limits and features that it offers.
import { GranumError } from "@granum/compiler";
import { host } from "#host";
import type { WebGPUOptions } from "../options.js";

const wantedFeatures: readonly GPUFeatureName[] = ["subgroups", "timestamp-query"];
const wantedLimits = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxUniformBufferBindingSize",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupsPerDimension",
] as const;

// Never emptied: Dawn aborts the process if an adapter or a device is collected.
const held: object[] = [];

/** Not every implementation flags its software adapter, so the known ones are also recognised by name. */
export function isSoftware(info: GPUAdapterInfo): boolean {
  const names = `${info.architecture} ${info.device} ${info.description}`;
  return info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|\bwarp\b|basic.render/i.test(names);
}

export function describeAdapter(info: GPUAdapterInfo): string {
  const name = [info.vendor, info.device || info.architecture].filter(Boolean).join(" ") || "unnamed adapter";
  return `${name}${isSoftware(info) ? ", a software adapter" : ""}`;
}

const cannotStart = (why: string, cause?: unknown): GranumError =>
  new GranumError("space", `WebGPU cannot start: ${why}`, cause ? { cause } : {});

export async function openDevice(options: WebGPUOptions): Promise<GPUDevice> {
  const gpu = await host.gpu();
  const adapter = await gpu.requestAdapter({ powerPreference: options.powerPreference ?? "high-performance" });
  if (!adapter) throw cannotStart(`there is no adapter. ${host.adapterAdvice}`);
  held.push(adapter);
  if (options.software === false && isSoftware(adapter.info)) {
    throw cannotStart(`there is no GPU, only ${describeAdapter(adapter.info)}. Set software: true to use it.`);
  }
  try {
    const device = await adapter.requestDevice({
      label: "Granum",
      requiredFeatures: wantedFeatures.filter((feature) => adapter.features.has(feature)),
      requiredLimits: Object.fromEntries(wantedLimits.map((limit) => [limit, adapter.limits[limit]])),
    });
    held.push(device);
    return device;
  } catch (cause) {
    const problem = `${describeAdapter(adapter.info)} gave no device (${(cause as Error).message}).`;
    throw cannotStart(`${problem} Free some of the GPU's memory, or choose another space.`, cause);
  }
}
