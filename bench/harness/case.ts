// What a benchmark is. Each file in cases/ exports a list of them as its default.
import type { ExecutionSpace, PolicyOptions } from "@granum/core";

/** Sizes and the like. A peer's program gets the same ones. */
export type Parameters = Readonly<Record<string, number | string>>;

/** "small" is for a quick check, and for a GPU that is only imitated. */
export type Scale = "small" | "cpu" | "gpu";

/** A rate is `work` over the time of one run. The others are that time itself. */
export type Unit = "GB/s" | "GFLOP/s" | "G pairs/s" | "M options/s" | "M items/s" | "us" | "ms";

/** For a space, by its name in lower case: a speed relative to a peer, or a longest time in the case's unit. */
export type Target =
  | { readonly space: string; readonly peer: string; readonly ratio: number }
  | { readonly space: string; readonly atMost: number };

/** A case with its data in place, on the default space. */
export interface Workload {
  /**
   * One repetition. A promise is awaited; queued work is fenced after the last repetition.
   * A user kernel passes the options to its policies.
   */
  run(options?: PolicyOptions): unknown;
  /** What the runs computed. `probe` samples a large output. */
  result(): Promise<ArrayLike<number>> | ArrayLike<number>;
  /** Peers that run in this process, by name: plain JavaScript, or Granum used another way. */
  readonly rivals?: Readonly<Record<string, Pick<Workload, "run" | "result">>>;
  /** Freed afterwards. */
  readonly views: readonly { dispose(): void }[];
}

export interface Case<P extends Parameters = Parameters> {
  readonly name: string;
  /** Every peer that has a program of this name in its folder takes part. Default: the case's name. */
  readonly program?: string;
  /** Both are part of the suite, and a "kernel" also counts in the geometric means. */
  readonly role?: "kernel" | "suite";
  /** Whether it should speed up in step with the cores. */
  readonly computeBound?: boolean;
  /** The share of its time that bounds checks may add. */
  readonly mostCheckCost?: number;
  readonly unit: Unit;
  readonly targets?: readonly Target[];
  /** The largest error allowed, relative to the largest expected value. */
  readonly tolerance: number;
  runsOn?(space: ExecutionSpace): boolean;
  /** A case of the suite multiplies its work by `growth`. */
  parameters(scale: Scale, growth?: number): P;
  /** Bytes, operations or items in one run, for a rate. */
  work?(parameters: P): number;
  setUp(parameters: P): Workload | Promise<Workload>;
  /** The right result, by plain JavaScript. Granum and every peer are held to it. */
  expected(parameters: P): ArrayLike<number>;
}

/** Lets the type of the parameters be inferred. */
export const defineCase = <P extends Parameters>(definition: Case<P>): Case<P> => definition;
