// The device memory that launches need besides their views. Launches run one after another, so they all share it.
import type { DevicePool } from "./pool.js";
import type { Stream } from "./stream.js";

/** A block that grows on demand. */
class Growing {
  address = 0;
  bytes = 0;

  constructor(private readonly pool: DevicePool) {}

  /** Tells whether the block is new. */
  reserve(bytes: number): boolean {
    if (bytes <= this.bytes) return false;
    this.pool.give(this.address, this.bytes);
    this.bytes = 0;
    this.address = 0;
    this.address = this.pool.take(bytes);
    this.bytes = bytes;
    return true;
  }
}

export class Workspace {
  readonly #temporaries: Growing[] = [];
  readonly #mailbox: Growing;
  readonly #values: Growing;
  #launchId = 0;

  constructor(
    private readonly stream: Stream,
    private readonly pool: DevicePool,
  ) {
    this.#mailbox = new Growing(pool);
    this.#values = new Growing(pool);
  }

  temporary(index: number, bytes: number): number {
    this.#temporaries[index] ??= new Growing(this.pool);
    this.#temporaries[index].reserve(bytes);
    return this.#temporaries[index].address;
  }

  /** For the values of a launch that has too many to pass as arguments. */
  values(bytes: number): number {
    this.#values.reserve(bytes);
    return this.#values.address;
  }

  get mailbox(): number {
    return this.#mailbox.address;
  }

  /** Makes the mailbox ready for one launch, and gives an id that nothing in it carries. */
  openMailbox(bytes: number): number {
    if (this.#mailbox.reserve(bytes) || this.#launchId === 0xffffffff) {
      this.stream.clear(this.#mailbox.address, this.#mailbox.bytes);
      this.#launchId = 0;
    }
    return ++this.#launchId;
  }
}
