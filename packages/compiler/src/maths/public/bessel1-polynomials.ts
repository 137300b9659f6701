// Minimax polynomials of the Bessel functions of order 1.
// Written by scripts/coefficients.py: change that, not this.
import { isSinglePrecision, mulAdd } from "../../intrinsics.js";
import { cubic, linear, quadratic, quartic } from "../polynomial.js";

/** (J1(a) / (a / 2) - 1) / a^2 at x = a^2 / 12.5 - 1, for a <= 5. */
export function j1Near(x: number): number {
  "use kernel";
  let single = linear(x, 1.46766e-5, -8.450796e-7);
  single = quartic(x, 0.038135365, -0.0104734795, 0.0017293235, -0.00018884694, single);
  let double = quadratic(x, 3.8636265066227496e-11, -9.31135642601201e-13, 1.8924484611571476e-14);
  double = quartic(
    x,
    1.4610820710610174e-5,
    -8.42107696299411e-7,
    3.754907613310545e-8,
    -1.3338156053007108e-9,
    double,
  );
  double = quartic(
    x,
    0.03813536202328895,
    -0.010473479198299293,
    0.0017293564675373945,
    -0.0001888490557830974,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, -0.07445746) : mulAdd(double, x, -0.0744574614042063);
}

/** Y1(a) / a without its singular terms, at x = a^2 / 12.5 - 1, for a <= 5. */
export function y1Near(x: number): number {
  "use kernel";
  let single = quadratic(x, 0.0016687707, -0.00014224199, 8.77127e-6);
  single = quartic(x, 0.09108651, -0.1631203, 0.066346966, -0.013432919, single);
  let double = cubic(x, 1.5288884460816468e-8, -4.601300505948506e-10, 1.1462841975218392e-11, -2.3979702578108503e-13);
  double = quartic(
    x,
    0.0016688031328605593,
    -0.00014141835794480876,
    8.733098315261879e-6,
    -4.1137780801748076e-7,
    double,
  );
  double = quartic(x, 0.09108650838448443, -0.16312020358118715, 0.06634695354779145, -0.013433433740818174, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.1397494) : mulAdd(double, x, 0.13974939033568806);
}

/** Hankel's P1(a) at x = 10 / a - 1, for a >= 5. */
export function p1Far(x: number): number {
  "use kernel";
  let single = 1.7667553e-6;
  single = quartic(x, 0.002289664, 0.0010940051, -4.6927544e-5, -7.571628e-6, single);
  let double = quadratic(x, -2.8142948197617383e-12, 3.257934015198354e-11, -1.0313713436470208e-11);
  double = quartic(
    x,
    -2.588592985975282e-9,
    -1.0793155631585724e-9,
    7.094692075339737e-10,
    -2.0241608905365326e-10,
    double,
  );
  double = quartic(
    x,
    1.8993827090953095e-6,
    -8.486782818744103e-8,
    -6.79008770253936e-8,
    2.3525526313282778e-8,
    double,
  );
  double = quartic(
    x,
    0.0022896741675823467,
    0.001093979699391864,
    -4.7000456949074455e-5,
    -7.486727575872734e-6,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, 1.0011581) : mulAdd(double, x, 1.0011580729198517);
}

/** Hankel's Q1(a), times a, at x = 10 / a - 1, for a >= 5. */
export function q1Far(x: number): number {
  "use kernel";
  let single = -4.065176e-6;
  single = quartic(x, -0.0019499484, -0.000883206, 8.1564685e-5, 1.0136323e-5, single);
  let double = cubic(
    x,
    -1.8813829244076438e-10,
    -1.0987046455321772e-10,
    7.069571211221767e-11,
    -1.0691371036962327e-11,
  );
  double = quartic(x, 1.703476010448883e-8, 1.4768481573773389e-9, -2.692809585326672e-9, 1.168479098945746e-9, double);
  double = quartic(
    x,
    -4.3747901853073725e-6,
    4.919109302950572e-7,
    1.393457918285985e-7,
    -8.145924228749727e-8,
    double,
  );
  double = quartic(
    x,
    -0.001949976066025644,
    -0.0008830058246815341,
    8.174841359081216e-5,
    9.544431908502306e-6,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, 0.3740006) : mulAdd(double, x, 0.3740005995439991);
}

/** (I1(a) / (a / 2) - 1) / a^2 at x = a^2 / 144, for a <= 12. */
export function i1Near(x: number): number {
  "use kernel";
  let single = linear(x, -0.06517032, 0.14600927);
  single = quartic(x, 4.1368966, 2.7795925, 1.1166154, 0.8365767, single);
  single = quartic(x, 0.74999964, 2.2500222, 4.04953, 4.864915, single);
  let double = cubic(x, 0.00035880623032627415, 6.638821208307914e-5, 2.912809455839281e-6, 1.9899001753284655e-6);
  double = quartic(x, 0.17528195086708925, 0.047811420242179534, 0.011020028268970278, 0.002197978144697817, double);
  double = quartic(x, 4.165714282965277, 2.6779592098940883, 1.338979420823293, 0.5355926272488118, double);
  double = quartic(x, 0.7499999999999988, 2.2500000000001563, 4.049999999992469, 4.860000000186613, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.125) : mulAdd(double, x, 0.125);
}

/** I1(a) sqrt(a) / exp(a) at x = 24 / a - 1, for a >= 12. */
export function i1Far(x: number): number {
  "use kernel";
  const single = cubic(x, -0.0064054444, -9.124384e-5, -3.8643066e-6, -2.8029595e-7);
  let double = cubic(x, 2.9783545702443237e-12, 4.987135825445996e-12, 3.0055626769626364e-13, -6.723678057889797e-13);
  double = quartic(
    x,
    -4.990996262980154e-11,
    -1.9903087922841616e-11,
    -1.617903778345447e-11,
    -9.305767014731289e-12,
    double,
  );
  double = quartic(
    x,
    -2.8253607777039256e-8,
    -3.967539210339888e-9,
    -7.287975807934596e-10,
    -1.722099078493236e-10,
    double,
  );
  double = quartic(
    x,
    -0.006405453603482232,
    -9.124755355069465e-5,
    -3.8279513616547045e-6,
    -2.726845493190084e-7,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, 0.3926245) : mulAdd(double, x, 0.39262449420411655);
}

/** K1(a) / a without its singular terms, at x = a^2, for a <= 1. */
export function k1Near(x: number): number {
  "use kernel";
  const single = cubic(x, -0.08537072, -0.004642194, -0.00011250494, -1.5947377e-6);
  let double = quadratic(x, -1.4030172075129156e-8, -8.870907756647872e-11, -4.2224800078233373e-13);
  double = quartic(
    x,
    -0.08537071972865079,
    -0.004642182766471435,
    -0.00011253607036730672,
    -1.5592887662744867e-6,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, -0.30796576) : mulAdd(double, x, -0.3079657578292062);
}

/** K1(a) sqrt(a) exp(a) at x = 2 / sqrt(a) - 1, for a >= 1. */
export function k1Far(x: number): number {
  "use kernel";
  let single = -3.7804006e-5;
  single = quartic(x, 0.0009984975, -0.000589091, 0.00014063936, 5.1319155e-5, single);
  single = quartic(x, 0.20669948, 0.08108172, -0.016381133, 0.0010379314, single);
  let double = -2.2585966272861942e-9;
  double = quartic(x, 3.837930612144141e-9, -2.8244174111137632e-8, 9.409834774476331e-9, 4.519836979158913e-9, double);
  double = quartic(x, -9.838178537728617e-8, 6.230412542370784e-8, -5.212637197294309e-8, 4.354154594174547e-8, double);
  double = quartic(
    x,
    1.7616133277746882e-6,
    -1.1332705990298011e-6,
    4.0003612398210944e-7,
    6.491529972736103e-9,
    double,
  );
  double = quartic(
    x,
    -3.3875878695138546e-5,
    1.8436564859634846e-5,
    -4.963590128672865e-6,
    -7.68435563434109e-7,
    double,
  );
  double = quartic(
    x,
    0.0009984616039263436,
    -0.0005604490597853115,
    0.00013968098166399257,
    1.441230776854789e-5,
    double,
  );
  double = quartic(x, 0.2066994755077307, 0.08108281823356857, -0.016381126281081407, 0.0010285164649240916, double);
  return isSinglePrecision() ? mulAdd(single, x, 1.3631519) : mulAdd(double, x, 1.363151890371342);
}
