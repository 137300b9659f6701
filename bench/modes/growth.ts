// Time and memory at ten times the work.
import { addTool } from "@granum/core";
import type { Case } from "../harness/case.js";
import { granumContender } from "../harness/contender.js";
import { type Outcome, runCase, type Settings } from "../harness/run-case.js";
import type { Mode } from "./mode.js";

/** The most bytes that are allocated at once, in a run apart, since a tool slows launches. */
async function peakBytes(subject: Case, { parameters }: Outcome): Promise<number> {
  let [live, peak] = [0, 0];
  const remove = addTool({
    allocate({ bytes }): void {
      live += bytes;
      peak = Math.max(peak, live);
    },
    deallocate({ bytes }): void {
      live -= bytes;
    },
  });
  try {
    const contender = granumContender(await subject.setUp(parameters));
    await contender.time(1).finally(contender.close);
    return peak;
  } finally {
    remove();
  }
}

async function costs(subject: Case, settings: Settings): Promise<{ outcome: Outcome; work: number; bytes: number }> {
  const outcome = await runCase(subject, settings);
  return { outcome, work: subject.work?.(outcome.parameters) ?? 1, bytes: await peakBytes(subject, outcome) };
}

export const growth: Mode = {
  summary: "time and memory at ten times the work, beside OpenMP or CUDA, which meet the same caches",
  peers: ["OpenMP", "CUDA"],
  takes: ({ role, work }) => role !== undefined && work !== undefined,
  async run(subject, settings) {
    const usual = await costs(subject, settings);
    const large = await costs(subject, { ...settings, growth: 10 * settings.growth });
    const finding = (quantity: string, factor: number) => ({
      case: subject.name,
      space: usual.outcome.space,
      quantity: `growth of ${quantity} over growth of work`,
      value: factor / (large.work / usual.work),
    });
    const peers = usual.outcome.comparisons.flatMap(({ peer, seconds }) =>
      large.outcome.comparisons
        .filter((later) => later.peer === peer)
        .map((later) => finding(`${peer}'s time`, later.seconds / seconds)),
    );
    return [
      finding("time", large.outcome.seconds / usual.outcome.seconds),
      ...peers,
      finding("memory", large.bytes / usual.bytes),
    ];
  },
};
