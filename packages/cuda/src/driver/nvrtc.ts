// Finds NVRTC, and compiles CUDA source with it for one device.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { GranumError } from "@granum/compiler";
import { DiskCache } from "@granum/core/disk-cache";
import koffi, { type LibraryHandle } from "koffi";
import { cannotStart, out } from "./api.js";

const supportedMajors = [13, 12];
const onWindows = process.platform === "win32";

const prototypes = {
  nvrtcVersion: "_Out_ int *major, _Out_ int *minor",
  nvrtcGetNumSupportedArchs: "_Out_ int *count",
  nvrtcGetSupportedArchs: "void *architectures",
  nvrtcCreateProgram:
    "_Out_ uint64_t *program, const char *source, const char *name, int headers, void *texts, void *names",
  nvrtcCompileProgram: "uint64_t program, int count, const char **options",
  nvrtcGetProgramLogSize: "uint64_t program, _Out_ uint64_t *size",
  nvrtcGetProgramLog: "uint64_t program, void *log",
  nvrtcGetCUBINSize: "uint64_t program, _Out_ uint64_t *size",
  nvrtcGetCUBIN: "uint64_t program, void *image",
  nvrtcGetPTXSize: "uint64_t program, _Out_ uint64_t *size",
  nvrtcGetPTX: "uint64_t program, void *image",
  nvrtcDestroyProgram: "_Inout_ uint64_t *program",
} as const;
type Call = keyof typeof prototypes;

/** The number rules forbid fusing, which NVRTC does by default. Unused names are normal in generated code. */
export const compilerOptions = ["--std=c++17", "--fmad=false", "--diag-suppress=177,550"];
const fastOptions = ["--prec-div=false", "--prec-sqrt=false"];

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Folders to try in order. The empty one stands for the system's own search. */
export function usualFolders(): string[] {
  const { CUDA_PATH, CUDA_HOME, CONDA_PREFIX } = process.env;
  const inside = onWindows ? ["bin", "bin/x64", "Library/bin"] : ["lib64", "lib"];
  const under = (roots: (string | undefined)[]): string[] =>
    roots.flatMap((root) => (root ? inside.map((folder) => join(root, folder)) : []));
  const installed = filesIn("/usr/local").filter((name) => name.startsWith("cuda"));
  const system = [...installed.map((name) => join("/usr/local", name)), "/opt/cuda"];
  return [...under([CUDA_PATH, CUDA_HOME]), "", ...under([CONDA_PREFIX, ...system])];
}

function open(folder: string, major: number): LibraryHandle[] | undefined {
  try {
    const library = koffi.load(join(folder, onWindows ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`));
    // NVRTC loads this companion by name, which fails for a folder that the system does not search.
    const companion = new RegExp(`nvrtc-builtins(64_${major}\\d+\\.dll|\\.so\\.${major}\\.\\d+)$`);
    const companions = folder ? filesIn(folder).filter((file) => companion.test(file)) : [];
    return [library, ...companions.map((file) => koffi.load(join(folder, file)))];
  } catch {
    return undefined;
  }
}

/** The library comes first. A driver runs only what a toolkit of its own major version, or an older one, has built. */
function findLibraries(driverMajor: number): LibraryHandle[] {
  const majors = supportedMajors.filter((major) => major <= driverMajor);
  if (majors.length === 0) throw cannotStart(`the driver is for CUDA ${driverMajor}`, "Update it to CUDA 12 or later.");
  for (const folder of usualFolders()) {
    for (const major of majors) {
      const libraries = open(folder, major);
      if (libraries) return libraries;
    }
  }
  const fix = "Install the CUDA toolkit, or only its NVRTC, and set CUDA_PATH if it is in an unusual place.";
  throw cannotStart(`NVRTC, the run-time compiler of CUDA ${majors.join(" or ")}, was not found`, fix);
}

export class Nvrtc {
  /** Such as "13.0". */
  readonly version: string;
  /** Held so that they stay loaded. */
  readonly #libraries: readonly LibraryHandle[];
  readonly #functions: Readonly<Record<Call, (...args: unknown[]) => number>>;
  readonly #target: string;
  readonly #cache = new DiskCache();

  /** `architecture` is the device's compute capability, such as 90 for 9.0. */
  constructor(driverMajor: number, architecture: number) {
    this.#libraries = findLibraries(driverMajor);
    const [library] = this.#libraries;
    const functions = Object.entries(prototypes).map(([name, list]) => [name, library.func(`int ${name}(${list})`)]);
    this.#functions = Object.fromEntries(functions);
    const [major, minor] = [out(), out()];
    this.#call("nvrtcVersion", major, minor);
    this.version = `${major[0]}.${minor[0]}`;
    this.#target = this.#targetFor(architecture);
  }

  /** Machine code where NVRTC knows the device. For a newer device, PTX that the driver translates. */
  #targetFor(architecture: number): string {
    const count = out();
    this.#call("nvrtcGetNumSupportedArchs", count);
    const known = new Int32Array(count[0]);
    this.#call("nvrtcGetSupportedArchs", known);
    if (known.includes(architecture)) return `sm_${architecture}`;
    const older = known.filter((other) => other < architecture);
    if (older.length > 0) return `compute_${Math.max(...older)}`;
    const reason = `NVRTC ${this.version} does not support compute capability ${architecture / 10}`;
    throw cannotStart(reason, "Set CUDA_PATH to a CUDA 12 toolkit.");
  }

  #call(name: Call, ...args: unknown[]): void {
    const code = this.#functions[name](...args);
    if (code !== 0) throw new GranumError("device", `${name} failed with NVRTC status ${code}.`);
  }

  #output(program: number, kind: "ProgramLog" | "CUBIN" | "PTX"): Buffer {
    const size = out();
    this.#call(`nvrtcGet${kind}Size`, program, size);
    const bytes = Buffer.alloc(size[0]);
    this.#call(`nvrtcGet${kind}`, program, bytes);
    return bytes;
  }

  /** An image for `cuModuleLoadData`. */
  compile(source: string, fastMath: boolean): Uint8Array {
    const options = [`--gpu-architecture=${this.#target}`, ...compilerOptions, ...(fastMath ? fastOptions : [])];
    return this.#cache.fetch(["nvrtc", this.version, ...options, source], () => this.#build(source, options));
  }

  #build(source: string, options: readonly string[]): Uint8Array {
    const program = out();
    this.#call("nvrtcCreateProgram", program, source, "kernel.cu", 0, null, null);
    try {
      if (this.#functions.nvrtcCompileProgram(program[0], options.length, options) !== 0) {
        const log = this.#output(program[0], "ProgramLog").toString().replace(/\0/g, "").trim();
        throw new GranumError("device", `NVRTC ${this.version} could not compile the kernel:\n${log}`);
      }
      return this.#output(program[0], this.#target.startsWith("sm_") ? "CUBIN" : "PTX");
    } finally {
      this.#call("nvrtcDestroyProgram", program);
    }
  }
}
