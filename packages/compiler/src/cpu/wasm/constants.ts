// The constant data of a module, which the host copies into the heap.
import { type ConstantBuffer, isFloat, scalarBytes } from "../../ir/index.js";
import { type Bytes, littleEndian } from "./bytes.js";

export class ConstantPool {
  readonly bytes: Bytes = [];
  readonly #offsets = new Map<ConstantBuffer | string, number>();

  offsetOfBuffer(buffer: ConstantBuffer): number {
    const { scalar, data, pitch } = buffer;
    return this.#place(buffer, (start) => {
      for (const [k, element] of data.entries()) {
        while (this.bytes.length < start + k * pitch) this.bytes.push(0);
        this.bytes.push(...littleEndian(isFloat(scalar) ? scalar : "i64", element).slice(0, scalarBytes[scalar]));
      }
    });
  }

  offsetOfVector(bytes: Bytes): number {
    return this.#place(bytes.join(), () => this.bytes.push(...bytes));
  }

  #place(key: ConstantBuffer | string, append: (start: number) => void): number {
    let offset = this.#offsets.get(key);
    if (offset === undefined) {
      while (this.bytes.length % 16 !== 0) this.bytes.push(0);
      offset = this.bytes.length;
      this.#offsets.set(key, offset);
      append(offset);
    }
    return offset;
  }
}
