// WebGPU's flag values. Dawn does not define them as globals, and this package adds none.

export const usage = {
  mapRead: 0x1,
  copySource: 0x4,
  copyTarget: 0x8,
  index: 0x10,
  vertex: 0x20,
  uniform: 0x40,
  storage: 0x80,
  indirect: 0x100,
  queryResolve: 0x200,
} as const;

export const storageUsage = usage.storage | usage.copySource | usage.copyTarget;
/** For a buffer that the program may draw from. */
export const anyUsage = storageUsage | usage.index | usage.vertex | usage.uniform | usage.indirect;
export const mapForReading = 0x1;
export const computeStage = 0x4;
