// Finds an adapter, and opens a device with all the limits and features that it offers.
import { GranumError } from "@granum/compiler";
import { host } from "#host";
import type { WebGPUOptions } from "../options.js";
import { describeAdapter, isSoftware } from "./adapter.js";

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

const cannotStart = (why: string, cause?: unknown): GranumError =>
  new GranumError("space", `WebGPU cannot start: ${why}`, cause ? { cause } : {});

export async function openDevice(options: WebGPUOptions): Promise<GPUDevice> {
  const adapter = await host.requestAdapter({ powerPreference: options.powerPreference ?? "high-performance" });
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
