// A view with a copy on the host and one on the device, and a record of which is newer.
import {
  createMirrorView,
  type DType,
  deepCopy,
  type f64,
  GranumError,
  resize,
  type Tuple,
  type View,
  type ViewOptions,
  view,
} from "@granum/core";
import { announceDualView, refuseInGraph } from "@granum/core/backend";
import { Container, together } from "./container.js";

type Side = "host" | "device";

const marksAreNotRecorded =
  "Its marks would not follow the submits. Record a deepCopy, or mark and sync between submits.";

/** Made by {@link dualView}. Where the host can reach the device's memory, both sides share their elements. */
export class DualView<D extends DType = f64, Rank extends number = 1> extends Container {
  #host: View<D, Rank>;
  #device: View<D, Rank>;
  #modified: Side | undefined;

  /** @internal */
  constructor(device: View<D, Rank>) {
    super(device.label);
    [this.#device, this.#host] = together(
      () => device,
      () => createMirrorView(device),
    );
  }

  get host(): View<D, Rank> {
    return this.#host;
  }

  get device(): View<D, Rank> {
    return this.#device;
  }

  /** Whether the device has changes that the host lacks. */
  get needsSyncHost(): boolean {
    return this.#modified === "device";
  }

  /** Whether the host has changes that the device lacks. */
  get needsSyncDevice(): boolean {
    return this.#modified === "host";
  }

  /** Marks the host's side as the newer. An error if the device's side is marked too, on every space. */
  modifyHost(): void {
    this.#modify("host");
  }

  /** Marks the device's side as the newer. An error if the host's side is marked too, on every space. */
  modifyDevice(): void {
    this.#modify("device");
  }

  /** Copies the device's side to the host if it is newer. Await it before reading `host`. */
  syncHost(): Promise<void> {
    return this.#sync("host");
  }

  /** Copies the host's side to the device if it is newer. Later kernels see the copy without an await. */
  syncDevice(): Promise<void> {
    return this.#sync("device");
  }

  /** Forgets which side is newer, without copying. */
  clearSyncState(): void {
    this.#modified = undefined;
  }

  /** Keeps, on both sides, the elements that both shapes have. Views taken from `host` or `device` before are freed. */
  resize(extents: Readonly<Tuple<number, Rank>>): void {
    const device = resize(this.#device, extents);
    const [, host] = together(
      () => device,
      () => (this.#isShared ? createMirrorView(device) : resize(this.#host, extents)),
    );
    this.dispose();
    this.#device = device;
    this.#host = host;
  }

  dispose(): void {
    this.#host.dispose();
    this.#device.dispose();
  }

  get #isShared(): boolean {
    return this.#device.memory.hostAccessible;
  }

  #modify(side: Side): void {
    refuseInGraph("A DualView's modify", marksAreNotRecorded);
    if (this.#modified !== undefined && this.#modified !== side) {
      const sync = side === "host" ? "await syncHost()" : "syncDevice()";
      const problem = `DualView "${this.label}" is marked as modified on the ${this.#modified}, so a change on the ${side} would lose one of the two.`;
      throw new GranumError(
        "space",
        `${problem} Call ${sync} first, or clearSyncState() to give up the earlier change.`,
        { view: this.label },
      );
    }
    this.#modified = side;
    announceDualView("modify", this.label, side);
  }

  #sync(side: Side): Promise<void> {
    refuseInGraph("A DualView's sync", marksAreNotRecorded);
    if (this.#modified === undefined || this.#modified === side) return Promise.resolve();
    announceDualView("sync", this.label, side);
    const [target, source] = side === "host" ? [this.#host, this.#device] : [this.#device, this.#host];
    const copied = this.#isShared ? this.#device.space.fence() : deepCopy(target, source as never);
    this.#modified = undefined;
    return copied;
  }
}

/** A zero-filled view with a host side and a device side. */
export function dualView<D extends DType, const E extends readonly number[]>(
  label: string,
  dtype: D,
  extents: E,
  options: ViewOptions = {},
): DualView<D, E["length"]> {
  return new DualView(view(label, dtype, extents, options));
}
