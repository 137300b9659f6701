// The spaces that the command knows.

/** From each space's name on the command line to its name in print. */
export const spaceTitles = {
  serial: "Serial",
  threads: "Threads",
  debug: "Debug",
  native: "Native",
  webgpu: "WebGPU",
  cuda: "Cuda",
} as const;

export const spaceNames = Object.keys(spaceTitles) as (keyof typeof spaceTitles)[];
