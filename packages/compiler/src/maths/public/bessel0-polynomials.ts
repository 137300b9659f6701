// Minimax polynomials of the Bessel functions of order 0.
// Written by scripts/coefficients.py: change that, not this.
import { isSinglePrecision, mulAdd } from "../../intrinsics.js";
import { cubic, quadratic, quartic } from "../polynomial.js";

/** (J0(a) - 1) / a^2 at x = a^2 / 12.5 - 1, for a <= 5. */
export function j0Near(x: number): number {
  "use kernel";
  let single = quadratic(x, 9.722221e-5, -6.5000163e-6, 3.2831045e-7);
  single = quartic(x, 0.09345913, -0.03670585, 0.007891387, -0.001060024, single);
  let double = cubic(x, 4.156973988091663e-10, -1.0953807754517223e-11, 2.42080133958852e-13, -4.543077522864129e-15);
  double = quartic(x, 9.722309879991224e-5, -6.474018032974743e-6, 3.27271151507064e-7, -1.2990440548731507e-8, double);
  double = quartic(x, 0.09345912767326829, -0.036705847390584946, 0.007891386114554047, -0.0010600402311463156, double);
  return isSinglePrecision() ? mulAdd(single, x, -0.11077956) : mulAdd(double, x, -0.11077956078512363);
}

/** Y0(a) without its singular terms, at x = a^2 / 12.5 - 1, for a <= 5. */
export function y0Near(x: number): number {
  "use kernel";
  let single = cubic(x, 0.017634854, -0.001802784, 0.00013060276, -7.0120072e-6);
  single = quartic(x, -0.43265584, -0.47057638, 0.38851655, -0.11151683, single);
  let double = cubic(x, 2.9142159534648207e-7, -9.720953569270063e-9, 2.6577876101908594e-10, -6.050478953900517e-12);
  double = quartic(
    x,
    0.017635345389255996,
    -0.0018028096665494242,
    0.00012994629120479268,
    -6.9855043759307255e-6,
    double,
  );
  double = quartic(x, -0.4326558222855129, -0.47057636552972876, 0.38851639956571976, -0.11151682184328678, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.48372486) : mulAdd(double, x, 0.4837248578102995);
}

/** Hankel's P0(a) at x = 10 / a - 1, for a >= 5. */
export function p0Far(x: number): number {
  "use kernel";
  let single = -1.4427377e-6;
  single = quartic(x, -0.0013644136, -0.0006431093, 3.584926e-5, 5.529285e-6, single);
  let double = quadratic(x, -7.508715187929969e-13, -2.9632955310149036e-11, 9.737789791075691e-12);
  double = quartic(
    x,
    2.5067799612329108e-9,
    8.979371105756834e-10,
    -6.339737211523706e-10,
    1.8956797285295408e-10,
    double,
  );
  double = quartic(
    x,
    -1.5540095847217685e-6,
    8.483957285910757e-8,
    5.5803262081863826e-8,
    -2.0671546413403753e-8,
    double,
  );
  double = quartic(
    x,
    -0.0013644225490525418,
    -0.0006430813294979826,
    3.591171516997727e-5,
    5.43926239526905e-6,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, 0.9993076) : mulAdd(double, x, 0.9993075696827921);
}

/** Hankel's Q0(a), times a, at x = 10 / a - 1, for a >= 5. */
export function q0Far(x: number): number {
  "use kernel";
  let single = 3.405486e-6;
  single = quartic(x, 0.001382797, 0.0006171485, -6.554561e-5, -7.709028e-6, single);
  let double = cubic(x, 1.8707474266164804e-10, 9.589777032536086e-11, -6.596311208685873e-11, 1.0639036496396728e-11);
  double = quartic(
    x,
    -1.5807465368296543e-8,
    -1.0642704834146154e-9,
    2.3921205447608568e-9,
    -1.077009564340021e-9,
    double,
  );
  double = quartic(
    x,
    3.663221670629701e-6,
    -4.501770021771695e-7,
    -1.1378824343771721e-7,
    7.172361730022903e-8,
    double,
  );
  double = quartic(
    x,
    0.0013828204165424812,
    0.0006169623535211064,
    -6.569963880249034e-5,
    -7.16220011468695e-6,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, -0.124288775) : mulAdd(double, x, -0.1242887627483442);
}

/** (I0(a) - 1) / a^2 at x = a^2 / 144, for a <= 12. */
export function i0Near(x: number): number {
  "use kernel";
  let single = quadratic(x, 2.994501, -0.19760017, 0.43338084);
  single = quartic(x, 29.194805, 21.263046, 12.521517, 4.4674315, single);
  single = quartic(x, 2.2500002, 8.999988, 20.250341, 29.155405, single);
  let double = 3.950335061542183e-6;
  double = quartic(
    x,
    0.0056507765430658255,
    0.0008622068909445707,
    0.00014875852578799238,
    6.3711278304254615e-6,
    double,
  );
  double = quartic(x, 1.9281335398039843, 0.5736499990043494, 0.14343398282476405, 0.030517790842992304, double);
  double = quartic(x, 29.160000001530037, 21.423673452144218, 12.050816459631765, 5.355917636548963, double);
  double = quartic(x, 2.2500000000000004, 8.999999999999947, 20.250000000003, 29.159999999912102, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.25) : mulAdd(double, x, 0.25);
}

/** I0(a) sqrt(a) / exp(a) at x = 24 / a - 1, for a >= 12. */
export function i0Far(x: number): number {
  "use kernel";
  const single = cubic(x, 0.0021821605, 5.5981858e-5, 2.8282532e-6, 2.2351682e-7);
  let double = cubic(
    x,
    -2.9937531537570007e-12,
    -4.7855201679967926e-12,
    -2.548418295755715e-13,
    6.534326057968783e-13,
  );
  double = quartic(
    x,
    4.592565705607539e-11,
    1.8662530008305362e-11,
    1.539725844344315e-11,
    8.748359079572179e-12,
    double,
  );
  double = quartic(
    x,
    2.368834332624248e-8,
    3.443426389424934e-9,
    6.486561435822672e-10,
    1.5625871176836605e-10,
    double,
  );
  double = quartic(x, 0.0021821681721168077, 5.598482533362564e-5, 2.797707025327135e-6, 2.1716050366578345e-7, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.40107107) : mulAdd(double, x, 0.4010710650668474);
}

/** K0(a) without its singular terms, at x = a^2, for a <= 1. */
export function k0Near(x: number): number {
  "use kernel";
  const single = cubic(x, 0.27898285, 0.02524906, 0.00084567314, 1.5326588e-5);
  let double = quadratic(x, 1.6271070907145502e-7, 1.2082514783879427e-9, 6.6159138067470905e-12);
  double = quartic(x, 0.2789828789146032, 0.02524892993216048, 0.0008460350907259193, 1.4914719229803642e-5, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.11593152) : mulAdd(double, x, 0.11593151565841245);
}

/** K0(a) sqrt(a) exp(a) at x = 2 / sqrt(a) - 1, for a >= 1. */
export function k0Far(x: number): number {
  "use kernel";
  let single = 2.7929047e-5;
  single = quartic(x, -0.00048449417, 0.00040354583, -0.00011960403, -3.1753247e-5, single);
  single = quartic(x, -0.062142935, -0.018938923, 0.008293576, -0.0011395627, single);
  let double = 2.0432885188868836e-9;
  double = quartic(
    x,
    -1.4836787615297678e-9,
    2.5525287348018214e-8,
    -8.903850666820237e-9,
    -3.982041354546439e-9,
    double,
  );
  double = quartic(x, 7.348058614935802e-8, -4.948902839828231e-8, 4.692063646254425e-8, -4.241376408928019e-8, double);
  double = quartic(
    x,
    -1.3337431131517704e-6,
    9.566972577756664e-7,
    -3.738485014414723e-7,
    1.8110900495385506e-8,
    double,
  );
  double = quartic(
    x,
    2.346774288605848e-5,
    -1.4803627615101928e-5,
    4.682856002875227e-6,
    2.2201704017738665e-7,
    double,
  );
  double = quartic(
    x,
    -0.0004842033716558568,
    0.0003790113619524912,
    -0.00011837158414354851,
    -8.014569963071567e-7,
    double,
  );
  double = quartic(x, -0.0621429236497793, -0.01893989458378933, 0.008293414787020047, -0.001131368111396586, double);
  return isSinglePrecision() ? mulAdd(single, x, 1.2185953) : mulAdd(double, x, 1.2185953385133905);
}
