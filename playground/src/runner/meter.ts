// A tool that averages the kernels' times over half a second of frames, and collects the compiler's reports.
import { type KernelReport, Timer, type Tool } from "@granum/core";
import { estimateWork } from "@granum/tools";
import type { KernelSpeed, Speed } from "../protocol.js";

export class Meter {
  readonly #timer = new Timer();
  /** Here `flops` is for one launch. */
  readonly #totals = new Map<string, KernelSpeed>();
  #reports: KernelReport[] = [];
  #compiled = false;
  #frames = 0;
  #seconds = 0;

  readonly tool: Tool = {
    compile: () => {
      this.#compiled = true;
    },
    beginKernel: ({ label }, details) => {
      if (this.#totals.has(label)) return;
      const { flops, basis } = estimateWork(details);
      this.#totals.set(label, { label, launches: 0, seconds: 0, flops: basis === "counted" ? flops : 0 });
      this.#reports.push(details.explain());
    },
    endKernel: ({ label, seconds }) => {
      const total = this.#totals.get(label);
      if (!total) return;
      total.launches++;
      total.seconds += seconds;
    },
  };

  takeReports(): KernelReport[] {
    return this.#reports.splice(0);
  }

  /** Gives the means when they are due. */
  endFrame(seconds: number): Speed | undefined {
    const frames = ++this.#frames;
    this.#seconds += seconds;
    const elapsed = this.#timer.seconds();
    if (elapsed < 0.5 && !this.#compiled) return undefined;
    const kernels = [...this.#totals.values()].map(({ label, launches, seconds, flops }) => ({
      label,
      launches: launches / frames,
      seconds: seconds / frames,
      flops: (flops * launches) / frames,
    }));
    const speed = { seconds: this.#seconds / frames, framesPerSecond: frames / elapsed, kernels };
    // A frame that waited for the compiler says nothing about the scene's speed.
    const disturbed = this.#compiled;
    [this.#frames, this.#seconds, this.#compiled] = [0, 0, false];
    this.#totals.clear();
    this.#timer.reset();
    return disturbed ? undefined : speed;
  }
}
