// The systems that Granum is compared with. To add one, add a folder of programs to peers/ and an entry to `peers`.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExecutionSpace } from "@granum/core";
import type { Parameters } from "./case.js";
import type { Command } from "./contender.js";

export interface Peer {
  readonly name: string;
  /** The path of its program for a case. */
  source(program: string): string;
  runsOn(space: ExecutionSpace): boolean;
  /** Why it cannot run here, if it cannot. */
  whyAbsent(space: ExecutionSpace): string | undefined;
  /** Builds the program if need be, in the folder `temporary`. */
  prepare(source: string, parameters: Parameters, space: ExecutionSpace, temporary: string): Command;
}

const peersFolder = fileURLToPath(new URL("../peers", import.meta.url));
const onCpu = (space: ExecutionSpace): boolean => !space.capabilities.gpu;
const onRealDevice = (space: ExecutionSpace): boolean => !space.capabilities.software;
const threadsOf = (space: ExecutionSpace): Record<string, string> =>
  onCpu(space) ? { OMP_NUM_THREADS: String(space.concurrency) } : {};

const outcomes = new Map<string, boolean>();

function succeeds(file: string, ...args: string[]): boolean {
  const key = JSON.stringify([file, args]);
  if (!outcomes.has(key)) outcomes.set(key, spawnSync(file, args, { stdio: "ignore" }).status === 0);
  return outcomes.get(key) as boolean;
}

/** Its programs get `name=value` arguments, and the macro REAL for a "dtype" of f32 or f64. */
function compiledPeer(name: string, folder: string, extension: string, compiler: string, ...libraries: string[]): Peer {
  return {
    name,
    source: (program) => join(peersFolder, folder, `${program}.${extension}`),
    runsOn: onCpu,
    whyAbsent: () =>
      succeeds(compiler, "-fopenmp", "-shared", "-x", "c", "-", "-o", devNull, ...libraries)
        ? undefined
        : `there is no ${[compiler, "with OpenMP", ...libraries].join(" ")}`,
    prepare(source: string, parameters: Parameters, space: ExecutionSpace, temporary: string): Command {
      const file = join(temporary, folder);
      const real = `-DREAL=${parameters.dtype === "f32" ? "float" : "double"}`;
      execFileSync(compiler, ["-O3", "-march=native", "-fopenmp", real, source, "-o", file, "-lm", ...libraries]);
      return { file, args: Object.entries(parameters).map((entry) => entry.join("=")), env: threadsOf(space) };
    },
  };
}

/** Its programs get the parameters, and "device", as one JSON argument. `gpuTest` is true where it has a GPU. */
function pythonPeer(name: string, folder: string, module: string, runsOn: Peer["runsOn"], gpuTest = "True"): Peer {
  return {
    name,
    source: (program) => join(peersFolder, folder, `${program.replaceAll("-", "_")}.py`),
    runsOn,
    whyAbsent(space: ExecutionSpace): string | undefined {
      const test = `import ${module}; assert ${onCpu(space) ? "True" : gpuTest}`;
      return succeeds("python3", "-c", test)
        ? undefined
        : `python3 has no ${module}${onCpu(space) ? "" : " with a GPU"}`;
    },
    prepare: (source, parameters, space) => ({
      file: "python3",
      args: ["-B", source, JSON.stringify({ ...parameters, device: onCpu(space) ? "cpu" : "cuda" })],
      env: { ...threadsOf(space), PYTHONPATH: [peersFolder, process.env.PYTHONPATH ?? ""].join(":") },
    }),
  };
}

export const peers: readonly Peer[] = [
  compiledPeer("OpenMP", "openmp", "c", "cc"),
  pythonPeer("PyTorch", "pytorch", "torch", onRealDevice, "torch.cuda.is_available()"),
  compiledPeer("C++", "cpp", "cpp", "c++"),
  compiledPeer("OpenBLAS", "openblas", "c", "cc", "-lopenblas"),
  pythonPeer("SciPy", "scipy", "scipy", onCpu),
  pythonPeer(
    "CuPy",
    "cupy",
    "cupy",
    (space) => !onCpu(space) && onRealDevice(space),
    "cupy.cuda.runtime.getDeviceCount()",
  ),
];

export const hasProgram = (peer: Peer, program: string): boolean => existsSync(peer.source(program));
