// The elementary functions to over 100 bits, in fixed point on bigints. It shares nothing with the library.

/** Enough places for the smallest subnormal, and to reduce the largest angle. */
const places = 1400n;
const one = 1n << places;
const bytes = new DataView(new ArrayBuffer(8));

const times = (a: bigint, b: bigint): bigint => (a * b) >> places;
const over = (a: bigint, b: bigint): bigint => (a << places) / b;
const size = (a: bigint): bigint => (a < 0n ? -a : a);

function fixed(x: number): bigint {
  bytes.setFloat64(0, Math.abs(x));
  const field = bytes.getBigUint64(0) >> 52n;
  const digits = BigInt.asUintN(52, bytes.getBigUint64(0)) | (field > 0n ? 1n << 52n : 0n);
  return (x < 0 ? -digits : digits) << (places + (field || 1n) - 1075n);
}

/** atanh(1 / n), or atan(1 / n) if `sign` is -1. */
function arcOfReciprocal(n: bigint, sign: bigint): bigint {
  let sum = 0n;
  for (let term = one / n, k = 1n; term !== 0n; term = (sign * term) / (n * n), k += 2n) sum += term / k;
  return sum;
}
const ln2 = 2n * arcOfReciprocal(3n, 1n);
const ln10 = 3n * ln2 + 2n * arcOfReciprocal(9n, 1n);
const halfPi = 8n * arcOfReciprocal(5n, -1n) - 2n * arcOfReciprocal(239n, -1n);

/** The terms of exp(r), added up by their power modulo 4. */
function series(r: bigint): bigint[] {
  const sums = [0n, 0n, 0n, 0n];
  for (let term = one, k = 0; k < 32; k++, term = times(term, r) / BigInt(k)) sums[k % 4] += term;
  return sums;
}

function exp(x: bigint): bigint {
  return series(x % ln2).reduce((a, b) => a + b) << (x / ln2);
}

function circle(x: bigint): { sine: bigint; cosine: bigint } {
  const quarters = (2n * x + (x < 0n ? -halfPi : halfPi)) / (2n * halfPi);
  const [a, b, c, d] = series(x - quarters * halfPi);
  const sines = [b - d, a - c, d - b, c - a];
  return { sine: sines[Number(quarters & 3n)], cosine: sines[Number((quarters + 1n) & 3n)] };
}

/** One step of Newton's method doubles the digits of the host's answer, which is where each inverse starts. */
function newton(guess: number, step: (y: bigint) => bigint): bigint {
  return fixed(guess) + step(fixed(guess));
}

const log = (x: number): bigint => newton(Math.log(x), (y) => over(fixed(x), exp(y)) - one);
const sinh = (x: bigint): bigint => (exp(x) - exp(-x)) / 2n;
const cosh = (x: bigint): bigint => (exp(x) + exp(-x)) / 2n;

function atan2(y: number, x: number): bigint {
  // Only the direction counts, and tiny coordinates would leave too few places.
  const lift = Math.max(Math.abs(x), Math.abs(y)) < 1 ? 1100n : 0n;
  const [up, across] = [fixed(y) << lift, fixed(x) << lift];
  return newton(Math.atan2(y, x), (angle) => {
    const { sine, cosine } = circle(angle);
    return over(up * cosine - across * sine, across * cosine + up * sine);
  });
}

function pow(x: number, y: number): bigint {
  const power = exp(times(fixed(y), log(Math.abs(x))));
  return x < 0 && y % 2 !== 0 ? -power : power;
}

const exact: Record<string, (x: number, y: number) => bigint> = {
  exp: (x) => exp(fixed(x)),
  expm1: (x) => exp(fixed(x)) - one,
  log,
  log2: (x) => over(log(x), ln2),
  log10: (x) => over(log(x), ln10),
  log1p: (x) => newton(Math.log1p(x), (y) => over(one + fixed(x), exp(y)) - one),
  sinh: (x) => sinh(fixed(x)),
  cosh: (x) => cosh(fixed(x)),
  tanh: (x) => (Math.abs(x) > 100 ? fixed(Math.sign(x)) : over(sinh(fixed(x)), cosh(fixed(x)))),
  asinh: (x) => newton(Math.asinh(x), (y) => over(fixed(x) - sinh(y), cosh(y))),
  acosh: (x) => newton(Math.acosh(x), (y) => over(fixed(x) - cosh(y), sinh(y))),
  atanh: (x) => newton(Math.atanh(x), (y) => times(times(fixed(x), cosh(y)) - sinh(y), cosh(y))),
  sin: (x) => circle(fixed(x)).sine,
  cos: (x) => circle(fixed(x)).cosine,
  tan: (x) => over(circle(fixed(x)).sine, circle(fixed(x)).cosine),
  asin: (x) => newton(Math.asin(x), (y) => over(fixed(x) - circle(y).sine, circle(y).cosine || one)),
  acos: (x) => newton(Math.acos(x), (y) => over(circle(y).cosine - fixed(x), circle(y).sine)),
  atan: (x) => atan2(x, 1),
  atan2,
  pow,
  cbrt: (x) => newton(Math.cbrt(x), (y) => ((fixed(x) << (2n * places)) - y ** 3n) / (3n * y * y)),
  hypot: (x, y) => newton(Math.hypot(x, y), (h) => (fixed(x) ** 2n + fixed(y) ** 2n - h * h) / (2n * h)),
};

export type Precision = "f32" | "f64";

export const hostFunction = (name: string): ((x: number, y: number) => number) =>
  (Math as unknown as Record<string, (x: number, y: number) => number>)[name];

export const roundTo = (precision: Precision, x: number): number => (precision === "f32" ? Math.fround(x) : x);

/** Gives a measure, in ulp, of how far a result is from `Math[name](x, y)`. Special cases must be JavaScript's own. */
export function judge(name: string, precision: Precision, x: number, y: number): (actual: number) => number {
  const host = roundTo(precision, hostFunction(name)(x, y));
  const operands = hostFunction(name).length === 2 ? [x, y] : [x];
  const isSpecial = (value: number): boolean => value === 0 || !Number.isFinite(value);
  const smallest = precision === "f32" ? 2 ** -149 : Number.MIN_VALUE;
  if (isSpecial(host) || operands.some(isSpecial)) {
    // A result that underflows may round either way.
    const underflows = host === 0 && !operands.some(isSpecial) && x !== 1;
    return (actual) => (Object.is(actual, host) ? 0 : underflows && Math.abs(actual) === smallest ? 1 : Infinity);
  }
  const truth = exact[name](x, y);
  const digits = precision === "f32" ? 24n : 53n;
  const unit = 1n << (BigInt(size(truth).toString(2).length) - digits);
  const ulp = unit > fixed(smallest) ? unit : fixed(smallest);
  return (actual) => (Number.isFinite(actual) ? Number((size(fixed(actual) - truth) << 10n) / ulp) / 1024 : Infinity);
}
