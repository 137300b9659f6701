// The loaded library: checked calls, handles that come back through pointers, and datatypes.
import { type DType, GranumError } from "@granum/core";
import type { Abi, Handle } from "./abi.js";
import type { Argument, FunctionName, Functions } from "./functions.js";
import type { Library } from "./load.js";

/** Room for one handle of either interface. */
export type Cell = Int32Array;

export class Mpi {
  readonly abi: Abi;
  readonly handles: Abi["handles"];
  /** Unchecked. */
  readonly functions: Functions;
  readonly version: string;
  /** Describes the message of the last call that was given it. */
  readonly status = new Int32Array(8);
  readonly #out: Cell = new Int32Array(2);
  readonly #elementTypes = new Map<number, Handle>();

  constructor({ abi, functions, version }: Library) {
    this.abi = abi;
    this.handles = abi.handles;
    this.functions = functions;
    this.version = version;
  }

  call(name: FunctionName, ...args: Argument[]): void {
    this.check(name, this.functions[name](...args));
  }

  check(name: string, code: number): void {
    if (code === 0) return;
    const text = Buffer.alloc(1024);
    const length = this.int("Error_string", code, text);
    throw new GranumError("device", `MPI_${name} failed in ${this.version}: ${text.toString("utf8", 0, length)}`);
  }

  /** Calls a function whose last parameter receives an int. */
  int(name: FunctionName, ...args: Argument[]): number {
    this.call(name, ...args, this.#out);
    return this.#out[0];
  }

  /** Calls a function whose last parameter receives a handle, or a 64-bit count. */
  wide(name: FunctionName, ...args: Argument[]): number {
    this.#out[1] = 0;
    this.call(name, ...args, this.#out);
    const [low, high] = this.#out;
    return (low >>> 0) + high * 2 ** 32;
  }

  /** Calls a function whose last parameter receives a handle. */
  handle(name: FunctionName, ...args: Argument[]): Handle {
    const value = this.wide(name, ...args);
    return this.abi.handleType === "int" ? value | 0 : value;
  }

  /** For a function that takes a handle by pointer. */
  cell(handle: Handle): Cell {
    return Int32Array.of(handle % 2 ** 32, Math.floor(handle / 2 ** 32));
  }

  /** Makes and commits a datatype. */
  datatype(name: FunctionName, ...args: Argument[]): Handle {
    const type = this.handle(name, ...args);
    this.call("Type_commit", this.cell(type));
    return type;
  }

  /** An element as plain bytes. Counting in elements lets a message pass 2 GiB. */
  elementType({ bytes }: DType): Handle {
    const type = this.#elementTypes.get(bytes) ?? this.datatype("Type_contiguous", bytes, this.handles.byte);
    this.#elementTypes.set(bytes, type);
    return type;
  }

  finalize(): void {
    for (const type of this.#elementTypes.values()) this.call("Type_free", this.cell(type));
    this.call("Finalize");
  }
}
