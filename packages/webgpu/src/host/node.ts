// WebGPU in Node, from Dawn.
import { GranumError } from "@granum/compiler";
import type { Host } from "./host.js";

/** Without this, Dawn rounds timestamps to 65 us, as a browser must. */
const dawnOptions = ["disable-dawn-features=timestamp_quantization"];

// Never released: Dawn aborts the process if this is collected while one of its objects lives.
let dawn: Promise<GPU> | undefined;

async function loadDawn(): Promise<GPU> {
  // Outside a desktop session, Mesa's layer for choosing the display's GPU only prints errors.
  if (process.platform === "linux" && !process.env.XDG_RUNTIME_DIR) process.env.NODEVICE_SELECT ??= "1";
  try {
    return (await import("webgpu")).create(dawnOptions);
  } catch (cause) {
    throw new GranumError(
      "space",
      `WebGPU cannot start: Dawn, from the "webgpu" package, does not load on this machine (${(cause as Error).message}). ` +
        "Install @granum/webgpu again, or choose another space.",
      { cause },
    );
  }
}

export const host: Host = {
  gpu(): Promise<GPU> {
    dawn ??= loadDawn();
    return dawn;
  },
  adapterAdvice:
    "Install the GPU's driver (on Linux also the Vulkan loader, libvulkan1), or choose another space. " +
    "Without a GPU, install Chromium and name its software adapter: " +
    "VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json.",
  raisesErrorsAtOnce: true,
  // Core fences before the process ends, which takes the error.
  announceUnlessTaken: () => () => {},
};
