// Counts elements by bin.
import { scatterView } from "@granum/containers";
import { type DType, deepCopy, parallelFor, rangePolicy, type View } from "@granum/core";
import { Job } from "../common/job.js";
import type { AlgorithmOptions } from "../common/types.js";

/** Options of {@link histogram}. Give both ends or neither. */
export interface HistogramOptions extends AlgorithmOptions {
  min?: number;
  max?: number;
}

/**
 * Sets `counts` to how many elements fall in each of its equal bins from `min` to `max`. The last bin includes `max`;
 * NaN and anything outside are left out. Without the ends, each element is the index of its bin.
 */
export function histogram<D extends DType<number>, C extends DType>(
  x: View<D>,
  counts: View<C>,
  { min, max, ...options }: HistogramOptions = {},
): void {
  new Job("histogram", [x, counts], options).run((job) => {
    const hasEnds = min !== undefined || max !== undefined;
    const [low, high] = [min ?? Number.NaN, max ?? Number.NaN];
    if (hasEnds && !(low < high && Number.isFinite(high - low) && counts.size > 0)) {
      job.fail(
        "argument",
        counts,
        `has ${counts.size} bins from ${min} to ${max}. histogram needs at least one, and a finite min below max.`,
      );
    }
    const values = job.apartFrom(x, counts) as unknown as View;
    const bins = scatterView(counts as unknown as View);
    try {
      const isBig = typeof counts.dtype.zero === "bigint";
      const size = counts.size;
      // In f64, a value near the edge of a bin falls on the same side in every space.
      parallelFor(job.label, rangePolicy(0, x.size, { space: job.space, precision: "f64" }), (i) => {
        const value = values[i];
        if (hasEnds && !(value >= low && value <= high)) return;
        const bin = hasEnds ? Math.min(Math.floor(((value - low) / (high - low)) * size), size - 1) : value;
        bins.update(bin, isBig ? (1n as never) : 1);
      });
      void deepCopy(counts, counts.dtype.zero as never);
      bins.contribute();
    } finally {
      bins.dispose();
    }
  });
}
