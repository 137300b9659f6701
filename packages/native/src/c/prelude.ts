// The types and helper functions that one translation unit uses, each written once, when first needed.
import type { Typed } from "@granum/compiler/c";
import { isWide, type Scalar, type Type } from "@granum/compiler/ir";
import type { Machine } from "./machine.js";

const scalarTypes = `typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
#define HELPER static inline __attribute__((always_inline))`;

export const laneBytes = (type: Type): 4 | 8 => (isWide(type) ? 8 : 4);

/** The signed and the unsigned integer type of the same width. */
export const signedLike = ({ type, lanes }: Typed): Typed => ({ type: isWide(type) ? "i64" : "i32", lanes });
export const unsignedLike = ({ type, lanes }: Typed): Typed => ({ type: isWide(type) ? "u64" : "u32", lanes });

export class Prelude {
  readonly #lines = [scalarTypes];
  readonly #declared = new Set<string>();
  /** The type of a mask's lanes, which hold 0 or -1. */
  mask: "i32" | "i64" = "i32";

  constructor(readonly machine: Machine) {}

  get text(): string {
    return this.#lines.join("\n");
  }

  /** The type that holds a value: a mask is a vector of integers. */
  stored({ type, lanes }: Typed): Typed {
    return { type: type === "bool" && lanes > 1 ? this.mask : type, lanes };
  }

  type(of: Typed): string {
    const { type, lanes } = this.stored(of);
    if (lanes === 1) return type === "bool" ? "_Bool" : type;
    const size = lanes * laneBytes(type);
    return this.#declare(
      `${type}x${lanes}`,
      (name) => `typedef ${type} ${name} __attribute__((vector_size(${size})));`,
    );
  }

  /** The type through which memory is reached. A vector there is aligned only as its scalar is. */
  element(scalar: Scalar, lanes: number): string {
    if (lanes === 1) return scalar;
    const vector = this.type({ type: scalar as Type, lanes });
    return this.#declare(`${vector}u`, (name) => `typedef ${vector} ${name} __attribute__((aligned(4)));`);
  }

  /** A call of a helper whose parameters are `a`, `b`, `c`. The name must tell all that `body` depends on but types. */
  call(stem: string, result: Typed, parameters: readonly Typed[], args: readonly string[], body: () => string): string {
    const types = parameters.map((parameter) => this.type(parameter));
    const head = types.map((type, k) => `${type} ${"abc"[k]}`).join(", ");
    return this.callRaw(
      [stem, ...new Set([this.type(result), ...types])].join("_"),
      this.type(result),
      head,
      args,
      body,
    );
  }

  callRaw(name: string, result: string, head: string, args: readonly string[], body: () => string): string {
    this.#declare(name, () => `HELPER ${result} ${name}(${head}) { ${body()} }`);
    return `${name}(${args.join(", ")})`;
  }

  /** `write` may declare other things, which then come first. */
  #declare(name: string, write: (name: string) => string): string {
    if (!this.#declared.has(name)) {
      const text = write(name);
      this.#declared.add(name);
      this.#lines.push(text);
    }
    return name;
  }
}
