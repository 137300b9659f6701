// WebGPU's flag values. Dawn does not define them as globals, and this package adds none.

export const usage = {
  mapRead: 0x1,
  copySource: 0x4,
  copyTarget: 0x8,
  uniform: 0x40,
  storage: 0x80,
  queryResolve: 0x200,
} as const;

export const storageUsage = usage.storage | usage.copySource | usage.copyTarget;
export const mapForReading = 0x1;
export const computeStage = 0x4;
