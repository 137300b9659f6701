// What a tool can listen to.

/** One call of a pattern. */
export interface KernelEvent {
  /** The same in `beginKernel` and `endKernel`. */
  readonly id: number;
  readonly label: string;
  readonly pattern: "for" | "reduce" | "scan";
  readonly space: string;
  readonly precision: "f32" | "f64";
}

/** A view's memory coming or going. */
export interface MemoryEvent {
  readonly label: string;
  readonly bytes: number;
  readonly memory: string;
}

/** One `deepCopy`, or the copy inside `viewFrom`, `toArray` or `resize`. An array's label is "array", and a value's "value". */
export interface DeepCopyEvent {
  readonly id: number;
  readonly target: string;
  readonly targetMemory: string;
  readonly source: string;
  readonly sourceMemory: string;
  readonly bytes: number;
}

/** A wait for all of one space's work. */
export interface FenceEvent {
  readonly id: number;
  readonly space: string;
}

/** A launch that had to compile its kernel first. */
export interface CompileEvent {
  readonly label: string;
  readonly space: string;
  readonly seconds: number;
}

/** Every member is optional. One that throws is reported on the console, once, and the program goes on. */
export interface Tool {
  beginKernel?(event: KernelEvent): void;
  /**
   * Once for each call of a pattern, and before any promise that waits for that kernel resolves.
   * `seconds` is the time that the kernel ran, from the device's own clock on a GPU.
   */
  endKernel?(event: KernelEvent & { readonly seconds: number }): void;
  allocate?(event: MemoryEvent): void;
  deallocate?(event: MemoryEvent): void;
  beginDeepCopy?(event: DeepCopyEvent): void;
  /** `seconds` is the host's time: until the data arrived for a copy to the host, and otherwise until it was queued. */
  endDeepCopy?(event: DeepCopyEvent & { readonly seconds: number }): void;
  beginFence?(event: FenceEvent): void;
  endFence?(event: FenceEvent & { readonly seconds: number }): void;
  compile?(event: CompileEvent): void;
  mark?(name: string): void;
  pushRegion?(name: string): void;
  /** `name` is the innermost open region's, unless async regions overlap. */
  popRegion?(name: string): void;
  /** Called once, by `finalize` or as the process ends. The tool is then removed. */
  finalize?(): void | Promise<void>;
}
