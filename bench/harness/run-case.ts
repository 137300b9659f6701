// Runs one case on the default space against its peers.
import { defaultSpace, type PolicyOptions } from "@granum/core";
import type { Case, Parameters, Scale, Unit } from "./case.js";
import { type Contender, granumContender } from "./contender.js";
import { measure, median, type Pace, speedRatio, verify } from "./measure.js";
import type { Session } from "./peers/peer.js";

export interface Comparison {
  readonly peer: string;
  readonly value: number;
  readonly seconds: number;
  /** Granum's speed over the peer's: the median over the rounds. */
  readonly ratio: number;
  readonly target?: number;
}

export interface Outcome {
  readonly case: string;
  readonly role?: Case["role"];
  readonly computeBound?: boolean;
  readonly space: string;
  /** Absent on a GPU. */
  readonly threads?: number;
  readonly scale: Scale;
  readonly parameters: Parameters;
  readonly unit: Unit;
  readonly value: number;
  /** Of one run. */
  readonly seconds: number;
  readonly atMost?: number;
  readonly comparisons: readonly Comparison[];
}

export interface Settings extends Omit<Pace, "settleMilliseconds"> {
  readonly small: boolean;
  /** Multiplies the work of the suite's cases. */
  readonly growth: number;
  readonly sessions: readonly Session[];
  /** Granum again with other options on its policies, as further peers. */
  readonly variants?: Readonly<Record<string, PolicyOptions>>;
  skip(message: string): void;
  fail(what: string, error: unknown): void;
}

export const programOf = (subject: Case): string => subject.program ?? subject.name;

export function scaleFor({ small }: Pick<Settings, "small">): Scale {
  const { gpu, software } = defaultSpace().capabilities;
  return small || software ? "small" : gpu ? "gpu" : "cpu";
}

export const paceOf = (settings: Settings): Pace => ({
  ...settings,
  settleMilliseconds: scaleFor(settings) === "cpu" ? 15 : 0,
});

function inUnit(unit: Unit, seconds: number, work: number): number {
  if (unit === "us" || unit === "ms") return seconds * (unit === "us" ? 1e6 : 1e3);
  return work / seconds / (unit.startsWith("G") ? 1e9 : 1e6);
}

function openPeers(subject: Case, parameters: Parameters, settings: Settings): Contender[] {
  const program = programOf(subject);
  return settings.sessions.flatMap((session) => {
    const reason = subject.role && session.peer.whyNot?.(program, parameters, defaultSpace());
    if (reason) settings.skip(`${session.peer.name} cannot run ${subject.name}: ${reason}.`);
    return !reason && session.peer.has(program) ? [session.open(program, parameters)] : [];
  });
}

/** The seconds of each round by contender, Granum first. A peer that fails is left out, and the others go on. */
async function race(subject: Case, parameters: Parameters, settings: Settings): Promise<Map<string, number[]>> {
  const opened = openPeers(subject, parameters, settings);
  try {
    const workload = await subject.setUp(parameters);
    const granum = granumContender(workload);
    opened.unshift(granum);
    for (const [name, rival] of Object.entries(workload.rivals ?? {})) {
      opened.push(granumContender({ ...rival, views: [] }, name));
    }
    for (const [name, options] of Object.entries(settings.variants ?? {})) {
      opened.push(granumContender({ ...workload, views: [] }, name, options));
    }
    const expected = subject.expected(parameters);
    const sound: Contender[] = [];
    for (const contender of opened) {
      try {
        await contender.time(1);
        await verify(contender, expected, subject.tolerance);
        sound.push(contender);
      } catch (error) {
        if (contender === granum) throw error;
        settings.fail(`${contender.name}'s side of ${subject.name}`, error);
      }
    }
    const seconds = await measure(sound, paceOf(settings));
    await verify(granum, expected, subject.tolerance);
    return new Map(sound.map(({ name }, k) => [name, seconds[k]]));
  } finally {
    for (const contender of opened) await contender.close();
  }
}

export async function runCase(subject: Case, settings: Settings): Promise<Outcome> {
  const space = defaultSpace();
  const scale = scaleFor(settings);
  const parameters = subject.parameters(scale, settings.growth);
  const [[, ours], ...others] = await race(subject, parameters, settings);

  // Targets speak of the full sizes.
  const targets =
    scale === "small" ? [] : (subject.targets ?? []).filter((each) => each.space === space.name.toLowerCase());
  const ratios = targets.filter((target) => "ratio" in target);
  const figures = (rounds: readonly number[]): { value: number; seconds: number } => ({
    value: inUnit(subject.unit, median(rounds), subject.work?.(parameters) ?? 1),
    seconds: median(rounds),
  });
  return {
    case: subject.name,
    role: subject.role,
    computeBound: subject.computeBound,
    space: space.name,
    threads: space.capabilities.gpu ? undefined : space.concurrency,
    scale,
    parameters,
    unit: subject.unit,
    ...figures(ours),
    atMost: targets.find((target) => "atMost" in target)?.atMost,
    comparisons: others.map(([name, theirs]) => ({
      peer: name,
      ...figures(theirs),
      ratio: speedRatio(ours, theirs),
      target: ratios.find(({ peer }) => peer === name)?.ratio,
    })),
  };
}
