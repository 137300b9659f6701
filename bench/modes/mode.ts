// A mode is one question asked of the cases.
import type { Case } from "../harness/case.js";
import type { Outcome, Settings } from "../harness/run-case.js";

/** One number that a mode measured, other than a speed beside a peer's. */
export interface Finding {
  readonly case: string;
  readonly space: string;
  readonly quantity: string;
  readonly value: number;
  readonly atMost?: number;
}

export interface Mode {
  readonly summary: string;
  /** The peers that it runs, by name. Default: all. */
  readonly peers?: readonly string[];
  takes(subject: Case): boolean;
  run(subject: Case, settings: Settings): Promise<(Outcome | Finding)[]>;
}
