// Opcodes, from the WebAssembly specification. Vector ones follow a 0xfd byte, and atomic ones 0xfe.
import type { AtomicOp, MachineType, Op, Scalar } from "../../ir/index.js";

export const control = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  call: 0x10,
  drop: 0x1a,
  select: 0x1b,
  get: 0x20,
  set: 0x21,
  tee: 0x22,
  noResult: 0x40,
} as const;

export const prefixes = { saturating: 0xfc, vector: 0xfd, atomic: 0xfe } as const;

export const constants = { i32: 0x41, i64: 0x42, f32: 0x43, f64: 0x44 } as const;
export const isZero = { i32: 0x45, i64: 0x50 } as const;

export const conversions = {
  wrap: 0xa7,
  extendSigned: 0xac,
  extendUnsigned: 0xad,
  demote: 0xb6,
  promote: 0xbb,
  /** Each is followed by those from u32, i64 and u64. */
  fromI32: { f32: 0xb2, f64: 0xb7 },
  reinterpretAs: { i32: 0xbc, i64: 0xbd, f32: 0xbe, f64: 0xbf },
} as const;

type Table = Partial<Record<Op, number>>;

const int32: Table = {
  ...{ eq: 0x46, ne: 0x47, clz: 0x67, popcount: 0x69, add: 0x6a, sub: 0x6b, mul: 0x6c },
  ...{ and: 0x71, or: 0x72, xor: 0x73, shl: 0x74 },
};
const int64: Table = {
  ...{ eq: 0x51, ne: 0x52, clz: 0x79, popcount: 0x7b, add: 0x7c, sub: 0x7d, mul: 0x7e },
  ...{ and: 0x83, or: 0x84, xor: 0x85, shl: 0x86 },
};

/** By the operands' type. Integer division traps, so its operands need care. */
export const scalarOps: Readonly<Record<MachineType, Table>> = {
  bool: { eq: 0x46, ne: 0x47, and: 0x71, or: 0x72, xor: 0x73, not: isZero.i32 },
  i32: { ...int32, lt: 0x48, le: 0x4c, div: 0x6d, rem: 0x6f, shr: 0x75 },
  u32: { ...int32, lt: 0x49, le: 0x4d, div: 0x6e, rem: 0x70, shr: 0x76 },
  i64: { ...int64, lt: 0x53, le: 0x57, div: 0x7f, rem: 0x81, shr: 0x87 },
  u64: { ...int64, lt: 0x54, le: 0x58, div: 0x80, rem: 0x82, shr: 0x88 },
  f32: {
    ...{ eq: 0x5b, ne: 0x5c, lt: 0x5d, le: 0x5f, abs: 0x8b, neg: 0x8c, ceil: 0x8d, floor: 0x8e, trunc: 0x8f },
    ...{ sqrt: 0x91, add: 0x92, sub: 0x93, mul: 0x94, div: 0x95, min: 0x96, max: 0x97 },
  },
  f64: {
    ...{ eq: 0x61, ne: 0x62, lt: 0x63, le: 0x65, abs: 0x99, neg: 0x9a, ceil: 0x9b, floor: 0x9c, trunc: 0x9d },
    ...{ sqrt: 0x9f, add: 0xa0, sub: 0xa1, mul: 0xa2, div: 0xa3, min: 0xa4, max: 0xa5 },
  },
};

export const loads: Readonly<Record<Scalar, number>> = {
  ...{ i32: 0x28, u32: 0x28, i64: 0x29, u64: 0x29, f32: 0x2a, f64: 0x2b },
  ...{ i8: 0x2c, u8: 0x2d, i16: 0x2e, u16: 0x2f },
};
export const stores: Readonly<Record<Scalar, number>> = {
  ...{ i32: 0x36, u32: 0x36, i64: 0x37, u64: 0x37, f32: 0x38, f64: 0x39 },
  ...{ i8: 0x3a, u8: 0x3a, i16: 0x3b, u16: 0x3b },
};

/** On 32 bits. Each is followed by its 64-bit form. */
export const atomics: Readonly<Partial<Record<AtomicOp, number>>> = {
  ...{ load: 0x10, store: 0x17, add: 0x1e, sub: 0x25, and: 0x2c, or: 0x33, xor: 0x3a },
  ...{ exchange: 0x41, compareExchange: 0x48 },
};

export const simd = {
  load: 0,
  load16x4: { i16: 3, u16: 4 },
  loadSplat: { 32: 9, 64: 10 },
  store: 11,
  shuffle: 13,
  splat: { i32: 17, i64: 18, f32: 19, f64: 20 },
  extractLane: { i32: 27, i64: 29, f32: 31, f64: 33 },
  replaceLane: { i32: 28, i64: 30, f32: 32, f64: 34 },
  not: 77,
  and: 78,
  andNot: 79,
  or: 80,
  xor: 81,
  bitSelect: 82,
  anyTrue: 83,
  storeLane: { 32: 90, 64: 91 },
  loadZero: { 32: 92, 64: 93 },
  demote: 94,
  promote: 95,
  extendLow8: { i8: 135, u8: 137 },
  allTrue: 163,
  extendLow16: { i8: 167, u8: 169 },
  /** Each is followed by the form for the high half. */
  extendLow32: { i32: 199, u32: 201 },
  multiplyLow32: { i32: 220, u32: 222 },
  pseudo: { f32: { min: 234, max: 235 }, f64: { min: 246, max: 247 } },
  truncateF32: { i32: 248, u32: 249 },
  toF32: { i32: 250, u32: 251 },
  lowToF64: { i32: 254, u32: 255 },
  relaxedMulAdd: { f32: 0x105, f64: 0x107 },
  relaxedSelect: { 32: 0x10b, 64: 0x10c },
} as const;

const bitwise: Table = { not: simd.not, and: simd.and, or: simd.or, xor: simd.xor };
const int32x4: Table = { ...bitwise, eq: 55, ne: 56, neg: 161, shl: 171, add: 174, sub: 177, mul: 181 };
const int64x2: Table = { ...bitwise, neg: 193, shl: 203, add: 206, sub: 209, mul: 213, eq: 214, ne: 215 };

/** By the operands' type. A shift's count is a scalar. */
export const vectorOps: Readonly<Record<MachineType, Table>> = {
  bool: { ...bitwise, ne: simd.xor },
  i32: { ...int32x4, lt: 57, le: 61, abs: 160, shr: 172, min: 182, max: 184 },
  u32: { ...int32x4, lt: 58, le: 62, shr: 173, min: 183, max: 185 },
  i64: { ...int64x2, abs: 192, shr: 204, lt: 216, le: 218 },
  u64: { ...int64x2, shr: 205 },
  f32: {
    ...{ eq: 65, ne: 66, lt: 67, le: 69, ceil: 103, floor: 104, trunc: 105, abs: 224, neg: 225, sqrt: 227 },
    ...{ add: 228, sub: 229, mul: 230, div: 231, min: 232, max: 233 },
  },
  f64: {
    ...{ eq: 71, ne: 72, lt: 73, le: 75, ceil: 116, floor: 117, trunc: 122, abs: 236, neg: 237, sqrt: 239 },
    ...{ add: 240, sub: 241, mul: 242, div: 243, min: 244, max: 245 },
  },
};
