// A compiled kernel. Each of its stages is built when a launch first needs it.
import { GranumError } from "@granum/compiler";
import { type GpuProgram, lowerForGpu, type Stage } from "@granum/compiler/gpu";
import type { Kernel } from "@granum/compiler/ir";
import type { CompiledKernel, Launch } from "@granum/core/backend";
import type { Context } from "./context.js";
import type { PinnedPool } from "./device/pinned.js";
import type { CudaBlock } from "./memory.js";
import { translate } from "./source/translate.js";
import { LoadedStage } from "./stage.js";

export class CudaKernel implements CompiledKernel<CudaBlock> {
  readonly #program: GpuProgram;
  readonly #stages = new Map<Stage, LoadedStage>();
  readonly #results: PinnedPool | undefined;

  constructor(
    private readonly context: Context,
    private readonly kernel: Kernel,
  ) {
    this.#program = lowerForGpu(kernel, context.target);
    this.#results = kernel.results.length > 0 ? context.queue.resultPool(kernel.results.length) : undefined;
  }

  launch(launch: Launch<CudaBlock>): Promise<Uint32Array> | undefined {
    try {
      return this.#launch(launch);
    } catch (cause) {
      // A fold that stopped between two dispatches has left its count of workgroups behind.
      const { device, queue } = this.context;
      if (device.isUsable) queue.stream.clear(queue.counter, 4);
      if (!(cause instanceof GranumError)) throw cause;
      const message = `Kernel ${JSON.stringify(launch.label)} could not be launched. ${cause.message}`;
      throw new GranumError(cause.code, message, { kernel: launch.label, cause });
    }
  }

  #launch(launch: Launch<CudaBlock>): Promise<Uint32Array> | undefined {
    const { device, queue, workspace } = this.context;
    const { timingEvents } = queue.stream;
    const { timed } = launch;
    device.enter();
    const { dispatches, temporaryBytes, mailboxBytes } = this.#program.plan(launch.values, launch.views);
    let [faults, logs] = [false, false];
    const stages = dispatches.map(({ stage }) => {
      const loaded = this.#load(stage);
      faults ||= loaded.faults;
      logs ||= loaded.logs;
      return loaded;
    });

    const epoch = faults || logs || timed ? queue.epochFor(logs) : undefined;
    const ticket = epoch && (faults || logs) ? epoch.reporters.push(launch.reporter()) - 1 : 0;
    const launchId = mailboxBytes > 0 ? workspace.openMailbox(mailboxBytes) : 0;
    const pool = this.#results;
    const results = pool?.take();
    const { temporaries } = this.#program;
    const state = { launch, temporaries, temporaryBytes, results: results?.address ?? 0, launchId, epoch, ticket };

    const start = timed ? timingEvents.record() : 0;
    for (let k = 0; k < stages.length; k++) stages[k].run(dispatches[k], state);
    if (timed) epoch?.timings.push({ start, end: timingEvents.record(), timed });

    if (!pool || !results) return undefined;
    return queue.wait(() => {
      pool.give(results);
      return results.words.slice(0, this.kernel.results.length);
    });
  }

  #load(stage: Stage): LoadedStage {
    let loaded = this.#stages.get(stage);
    if (!loaded) {
      loaded = new LoadedStage(this.context, this.kernel, stage);
      this.#stages.set(stage, loaded);
    }
    return loaded;
  }

  explain(): { notes: readonly string[]; code: string } {
    const sources = this.#program.stages().map((stage) => translate(this.kernel, stage).source);
    return { notes: this.#program.notes, code: sources.join("\n") };
  }

  dispose(): void {
    for (const loaded of this.#stages.values()) loaded.dispose();
    this.#stages.clear();
  }
}
