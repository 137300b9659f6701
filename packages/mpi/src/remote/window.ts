// An MPI window on each rank's rows of an array, open for one-sided access for as long as it lives.
import { GranumError } from "@granum/core";
import { holdView } from "@granum/core/backend";
import { leftovers } from "../job/ending.js";
import type { Handle } from "../library/abi.js";
import type { Group } from "../messages/group.js";
import { type AnyView, addressOf } from "../messages/transfer.js";

export class Window {
  readonly group: Group;
  #handle: Handle | undefined;
  readonly #release: () => void;
  readonly #free = (): void => this.free();

  /** Collective. The window takes over `rows`. */
  constructor(
    parent: Group,
    readonly rows: AnyView,
  ) {
    this.group = parent.duplicate();
    const { mpi, handle: everyone } = this.group;
    const handle = mpi.handle(
      "Win_create",
      addressOf(rows),
      rows.size * rows.dtype.bytes,
      1,
      mpi.handles.noInfo,
      everyone,
    );
    this.#handle = handle;
    // Other ranks may write here until the window is freed, even after a finalize.
    this.#release = holdView(rows, false);
    mpi.call("Win_set_errhandler", handle, mpi.handles.errorsReturn);
    mpi.call("Win_lock_all", 0, handle);
    leftovers.add(this.#free);
  }

  get handle(): Handle {
    if (this.#handle !== undefined) return this.#handle;
    const { label } = this.rows;
    const problem = `Remote view ${JSON.stringify(label)} was used after free.`;
    throw new GranumError("disposed", `${problem} Free it only after its last use.`, { view: label });
  }

  /** Waits until this rank's operations have taken effect at their targets. */
  flush(): void {
    this.group.mpi.call("Win_flush_all", this.handle);
  }

  fence(): void {
    const { group, handle } = this;
    group.mpi.call("Win_sync", handle);
    group.agree("a remote view's fence()");
    group.mpi.call("Win_sync", handle);
  }

  free(): void {
    if (this.#handle === undefined) return;
    const { mpi } = this.group;
    mpi.call("Win_unlock_all", this.#handle);
    mpi.call("Win_free", mpi.cell(this.#handle));
    this.#handle = undefined;
    leftovers.delete(this.#free);
    this.group.free();
    this.#release();
    this.rows.dispose();
  }
}
