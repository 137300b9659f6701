// The suite's user kernels: each is written once, runs in f64 and in f32, and is held to the same targets.
import type { Case, Parameters, Scale, Target, Workload } from "./case.js";
import { type Real, type RealName, reals } from "./data.js";

/** What each space must reach against its peer, over all user kernels and in the worst of them. */
export const goals = [
  { space: "threads", peer: "OpenMP", mean: 1.05, least: 0.7 },
  { space: "native", peer: "OpenMP", mean: 1.3, least: 0.95 },
  { space: "cuda", peer: "CUDA", mean: 1, least: 0.85 },
  { space: "webgpu", peer: "CUDA", mean: 0.85, least: 0.6 },
] as const;

export const javaScriptPeers = ["JavaScript", "gpu.js", "jax-js"] as const;

export const aheadOfJavaScript: readonly Target[] = goals.flatMap(({ space }) =>
  javaScriptPeers.map((peer) => ({ space, peer, ratio: 1 })),
);

/** A case's own targets go before these, and take their place. */
export const kernelTargets: readonly Target[] = [
  ...goals.map(({ space, peer, least }) => ({ space, peer, ratio: least })),
  ...aheadOfJavaScript,
];

interface RealKernel<P extends Parameters>
  extends Pick<Case<P>, "name" | "program" | "unit" | "expected" | "computeBound" | "mostCheckCost"> {
  /** In units of the precision's epsilon, relative to the largest expected value. */
  readonly roundings: number;
  /** Whether the f64 case also runs where f64 is emulated. */
  readonly emulated?: boolean;
  targets?(dtype: RealName): Target[];
  parameters(scale: Scale, growth: number, real: Real): P;
  work(parameters: P, real: Real): number;
  setUp(parameters: P, real: Real): Workload | Promise<Workload>;
}

const epsilon = { f64: 2 ** -52, f32: 2 ** -23 };

export function inBothPrecisions<P extends Parameters>(kernel: RealKernel<P>): Case<P>[] {
  return (["f64", "f32"] as const).map((dtype) => ({
    ...kernel,
    name: `${kernel.name}-${dtype}`,
    program: kernel.program ?? kernel.name,
    role: "kernel",
    targets: [...(kernel.targets?.(dtype) ?? []), ...kernelTargets],
    tolerance: kernel.roundings * epsilon[dtype],
    runsOn: (space) => dtype === "f32" || space.capabilities.nativeF64 || kernel.emulated === true,
    parameters: (scale, growth = 1) => ({ dtype, ...kernel.parameters(scale, growth, reals[dtype]) }),
    work: (parameters) => kernel.work(parameters, reals[dtype]),
    setUp: (parameters) => kernel.setUp(parameters, reals[dtype]),
  }));
}

/** The extent that multiplies the work by `growth`, where the work is that extent to the given power. */
export const grown = (extent: number, growth: number, power = 1): number => Math.round(extent * growth ** (1 / power));

/** The length of a vector that no cache holds. */
export const streamLength = (scale: Scale, growth: number, real: Real): number =>
  grown({ small: 80_008, cpu: 96 * 2 ** 20, gpu: 2 ** 30 }[scale] / real.bytes, growth);
