// An open-addressed hash table in which no iteration waits and no key is reserved.
//
// A slot holds its key in pieces of 31 bits, each with a bit that says it is set, and a last piece with the words'
// top bits. An insert sets the pieces in order by compare-exchange, and moves to the next slot at the first one that
// holds something else. Pieces never change once set, so all inserts of one key end in one slot, with no fence.
import { bits, type DType, deepCopy, parallelReduce, struct, u32, type View, view } from "@granum/core";
import { across, type ContainerOptions, checkCount, together } from "../container.js";
import { hashOf, type KeyCodec } from "./keys.js";

/** Exactly one of `success`, `existing` and `failed` is true. */
export interface InsertResult {
  /** The key was not there, and now is. */
  readonly success: boolean;
  readonly existing: boolean;
  /** There was no room. Nothing has changed. */
  readonly failed: boolean;
  /** The key's slot, or -1 on failure. */
  readonly index: number;
}

const maxCapacity = 2 ** 30;

function pieceOf(word: number): number {
  "use kernel";
  return (word | 0x80000000) >>> 0;
}

/** The last piece, without the bit that says the key is present rather than erased. */
function lastPieceOf(words: readonly number[]): number {
  "use kernel";
  return pieceOf(words.reduce((top, word, k) => top | ((word >>> 31) << k), 0));
}

function isPresent(last: number): boolean {
  "use kernel";
  return (last & 0x40000000) !== 0;
}

function isSameKey(found: number, last: number): boolean {
  "use kernel";
  return (found & 0xbfffffff) >>> 0 === last;
}

export class Table<Key> {
  /** Key and value share a cache line, so an insert misses the cache once. */
  readonly slots: View<DType<Record<string, unknown>>>;
  readonly values: View<DType> | undefined;
  private readonly pieces: readonly View<u32>[];
  private readonly last: View<u32>;
  private readonly failure: View<u32, 0>;

  constructor(
    readonly label: string,
    private readonly codec: KeyCodec<Key>,
    valueType: DType | undefined,
    capacity: number,
    options: ContainerOptions,
  ) {
    checkCount(label, "capacity", capacity, 0, maxCapacity);
    const names = Array.from({ length: codec.length + 1 }, (_, k) => `piece${k}`);
    const slot = struct({
      ...Object.fromEntries(names.map((name) => [name, u32])),
      ...(valueType && { value: valueType }),
    });
    // At two thirds full, a run of taken slots as long as a search is practically impossible.
    const size = Math.ceil(1.5 * capacity) + 1;
    [this.slots, this.failure] = together(
      () => view(label, slot as DType<Record<string, unknown>>, [size], options),
      () => view(`${label} (failures)`, u32, [], options),
    );
    const fields = names.map((name) => this.slots.field(name) as View<u32>);
    this.pieces = fields.slice(0, -1);
    this.last = fields[codec.length];
    this.values = valueType && (this.slots.field("value") as View<DType>);
  }

  /** Visits the key's slots in order until `stops` says so, and gives that slot or -1. */
  private search(words: readonly number[], stops: (slot: number) => boolean): number {
    "use kernel";
    const { size } = this.last;
    let slot = bits.mulHi(hashOf(words), size) | 0;
    // The limit keeps an insert into a full table quick.
    for (let left = Math.min(size, 512); left > 0; left--) {
      if (stops(slot)) return slot;
      slot = slot + 1 < size ? slot + 1 : 0;
    }
    return -1;
  }

  insert(key: Key): InsertResult {
    "use kernel";
    const words = this.codec.encode(key);
    const last = lastPieceOf(words);
    const claim = (pieces: View<u32>, slot: number, piece: number): number => {
      // A load is much cheaper than a compare-exchange that fails.
      const found = pieces.atomicLoad(slot);
      return found !== 0 ? found : pieces.atomicCompareExchange(slot, 0, piece);
    };
    let success = false;
    const index = this.search(words, (slot) => {
      for (const [pieces, piece] of this.pieces.map((pieces, k) => [pieces, pieceOf(words[k])] as const)) {
        const found = claim(pieces, slot, piece);
        if (found !== 0 && found !== piece) return false;
      }
      const found = claim(this.last, slot, last | 0x40000000);
      if (found !== 0 && !isSameKey(found, last)) return false;
      success = found === 0 || (!isPresent(found) && !isPresent(this.last.atomicOr(slot, 0x40000000)));
      return true;
    });
    if (index < 0) this.failure.atomicStore(1);
    return { success, existing: index >= 0 && !success, failed: index < 0, index };
  }

  find(key: Key): number {
    "use kernel";
    const words = this.codec.encode(key);
    const last = lastPieceOf(words);
    let isThere = false;
    const index = this.search(words, (slot) => {
      for (const [pieces, piece] of this.pieces.map((pieces, k) => [pieces, pieceOf(words[k])] as const)) {
        const found = pieces.atomicLoad(slot);
        // An insert of this key would have set an empty piece, so the search ends there.
        if (found !== piece) return found === 0;
      }
      const found = this.last.atomicLoad(slot);
      isThere = isSameKey(found, last) && isPresent(found);
      return found === 0 || isSameKey(found, last);
    });
    return isThere ? index : -1;
  }

  /** Gives the slot if this call erased the key, and otherwise -1. The slot stays the key's own until a rehash. */
  erase(key: Key): number {
    "use kernel";
    const slot = this.find(key);
    return slot >= 0 && isPresent(this.last.atomicAnd(slot, 0xbfffffff)) ? slot : -1;
  }

  validAt(slot: number): boolean {
    "use kernel";
    return isPresent(this.last.atomicLoad(slot));
  }

  keyAt(slot: number): Key {
    "use kernel";
    const top = this.last.atomicLoad(slot);
    return this.codec.decode(
      this.pieces.map((pieces, k) => ((pieces.atomicLoad(slot) & 0x7fffffff) | ((top >>> k) << 31)) >>> 0),
    );
  }

  count(): Promise<number> {
    const { last } = this;
    return parallelReduce(`count ${this.label}`, across(last.size, last), (slot) => (isPresent(last[slot]) ? 1 : 0));
  }

  async hasFailed(): Promise<boolean> {
    const flag = new Uint32Array(1);
    await deepCopy(flag, this.failure);
    return flag[0] !== 0;
  }

  clear(): void {
    void deepCopy(this.slots, this.slots.dtype.zero);
    void deepCopy(this.failure, 0);
  }

  dispose(): void {
    this.slots.dispose();
    this.failure.dispose();
  }
}
