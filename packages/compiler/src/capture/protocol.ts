// How values from the host present themselves to the compiler.
import type { Scalar } from "../ir/types.js";
import type { FunctionSite } from "../source.js";

/** A function's source and a way to read what it captured, which is what every capture route yields. */
export interface Closure {
  readonly site: FunctionSite;
  /** The present value of `site.names[index]`. Throws a ReferenceError where JavaScript would. */
  read(index: number): unknown;
  /** The function that the plugin marked. A wrapper or a Proxy may show the mark of another. */
  readonly fn?: AnyFunction;
}
/** The build plugin files a `Closure` on a function under this key. */
export const closureKey: unique symbol = Symbol.for("granum.closure.1");

/** What `functor(make)(...captures)` files on the kernel under `functorKey`. The compiler inlines `make(...captures)`. */
export interface FunctorCall {
  readonly make: AnyFunction;
  readonly captures: readonly unknown[];
}
export const functorKey: unique symbol = Symbol.for("granum.functor.1");

export type AnyFunction = (...args: never[]) => unknown;

/** Gives the closure of a function that the plugin has not marked. Throws a `Refusal` where it cannot. */
export type Reflect = (fn: AnyFunction, role: "kernel" | "functor") => Closure;

/** One scalar of an element. */
export interface ScalarMember {
  readonly scalar: Scalar;
  /** Differs from `scalar` where the memory space widens 8- and 16-bit elements to i32 or u32. */
  readonly stored: Scalar;
  readonly byteOffset: number;
}
/** A complex number is a struct of `re` and `im`. */
export type Member = ScalarMember | { readonly fields: Readonly<Record<string, Member>> };

/** Interned: views whose elements lie alike share one of these, so that a launch compares it by identity. */
export interface ElementLayout {
  readonly member: Member;
  /** Bytes in one unit of stride. The view of a struct's field keeps the struct's pitch. */
  readonly pitch: number;
}

/** What a view files under `viewKey`. */
export interface ViewRecord<Allocation extends object = object> {
  readonly label: string;
  readonly element: ElementLayout;
  readonly extents: readonly number[];
  /** In units of `element.pitch`, and never negative. */
  readonly strides: readonly number[];
  readonly allocation: Allocation;
  readonly byteOffset: number;
}
export const viewKey: unique symbol = Symbol.for("granum.view.1");

/** The part of a dtype that `team.scratch` reads: a scalar's name, or the fields of a struct or a complex number. */
export interface DTypeShape {
  readonly name: string;
  readonly fields?: Readonly<Record<string, DTypeShape>>;
}

/** The slice that keeps a whole dimension. */
export const ALL: unique symbol = Symbol.for("granum.ALL");

export type BuiltInReducer =
  "Sum" | "Prod" | "Min" | "Max" | "BAnd" | "BOr" | "LAnd" | "LOr" | "MinLoc" | "MaxLoc" | "MinMax" | "MinMaxLoc";
/** A reducer is this plain object. Inside a kernel, `reducer(...)` and `combine(...)` inline like any other function. */
export type ReducerShape =
  | { readonly kind: BuiltInReducer }
  | { readonly kind: "custom"; readonly identity: unknown; readonly join: AnyFunction; readonly commutative: boolean }
  | { readonly kind: "combine"; readonly members: Readonly<Record<string, ReducerShape>> };
