// The options of a WebGPU space.

/** How {@link webgpu} finds its device. */
export interface WebGPUOptions {
  /** Which adapter to prefer where there are several. Default: "high-performance". */
  readonly powerPreference?: "high-performance" | "low-power";
  /** Whether an adapter that runs on the CPU will do. Default: true. */
  readonly software?: boolean;
  /** The most device memory that the space may hold, in bytes. Default: whatever the device gives. */
  readonly memoryLimit?: number;
  /** A device of your own, with the limits and features that you asked for. Granum does not destroy it. */
  readonly device?: GPUDevice;
}
