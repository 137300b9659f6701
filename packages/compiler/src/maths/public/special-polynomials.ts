// Minimax polynomials of the error, gamma and exponential integral functions.
// Written by scripts/coefficients.py: change that, not this.
import { isSinglePrecision, mulAdd } from "../../intrinsics.js";
import { cubic, linear, quadratic, quartic } from "../polynomial.js";

/** erf(a) / a - 1 at x = a^2, for |a| <= 1. */
export function erfNear(x: number): number {
  "use kernel";
  let single = linear(x, -0.0008010301, 7.8542485e-5);
  single = quartic(x, -0.37612626, 0.112835854, -0.026853817, 0.0051883385, single);
  let double = quadratic(x, -1.6206252632449095e-7, 1.3710743310072438e-8, -7.779068746451416e-10);
  double = quartic(
    x,
    -0.0008548325927474649,
    0.00012055293528470429,
    -1.4924711481750937e-5,
    1.6447122609798798e-6,
    double,
  );
  double = quartic(x, -0.3761263890318352, 0.11283791670944145, -0.02686617064310554, 0.005223977606074998, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.12837917) : mulAdd(double, x, 0.12837916709551256);
}

/** (1 + 2a) erfcx(a) at x = (a - 4) / (a + 4), for a >= 0. */
export function erfcxScaled(x: number): number {
  "use kernel";
  let single = cubic(x, 0.0050811237, -0.0007037206, -0.00024801728, 0.00011238363);
  single = quartic(x, 0.09373972, -0.066315986, 0.037141595, -0.016236397, single);
  single = quartic(x, -0.1396211, 0.015379827, 0.06809626, -0.101041645, single);
  let double = quadratic(x, -1.2156674667171076e-8, 1.5765395354316066e-9, 8.983141462412895e-10);
  double = quartic(x, -8.2040684245267e-7, 7.119161335465234e-8, 1.0585981731648635e-7, -1.6387258583720255e-8, double);
  double = quartic(
    x,
    -2.4397382434271995e-5,
    -1.1225055316537273e-5,
    5.705985142474863e-6,
    2.979600537990442e-7,
    double,
  );
  double = quartic(
    x,
    0.00503197010236885,
    -0.0007577736976432511,
    -0.00019925728686750083,
    0.00015062307110082378,
    double,
  );
  double = quartic(x, 0.09373283499953529, -0.06633036582003075, 0.0371675155213072, -0.016197733983581188, double);
  double = quartic(x, -0.1396211168405621, 0.015379652102610981, 0.068097054254652, -0.10103906603588439, double);
  return isSinglePrecision() ? mulAdd(single, x, 1.2329952) : mulAdd(double, x, 1.2329951186255526);
}

/** (gamma(2 + x) - 1) / x, for |x| <= 1 / 2. */
export function gammaNearTwo(x: number): number {
  "use kernel";
  let single = cubic(x, 0.011097467, -0.0027660425, 0.0024028628, -0.0011850822);
  single = quartic(x, 0.41184026, 0.0815774, 0.07425288, -0.00027796582, single);
  let double = linear(x, 2.5779059656816462e-6, -1.4269256906033586e-6);
  double = quartic(
    x,
    3.055138966038255e-5,
    -1.5356041848751234e-5,
    7.269981688393561e-6,
    -3.4816522986592326e-6,
    double,
  );
  double = quartic(
    x,
    0.0004903900120354141,
    -0.0002409448812451062,
    0.00012165784727990766,
    -6.0766738104653834e-5,
    double,
  );
  double = quartic(
    x,
    0.011154045720874119,
    -0.002852645833604227,
    0.0021039332515246476,
    -0.0009195735648877601,
    double,
  );
  double = quartic(x, 0.41184033042643986, 0.0815769192470837, 0.07424901075347579, -0.0002669820684583081, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.42278433) : mulAdd(double, x, 0.42278433509846713);
}

/** lgamma(2 + x) / x, for |x| <= 1 / 2. */
export function lgammaNearTwo(x: number): number {
  "use kernel";
  let single = cubic(x, 0.0028790375, -0.0011779085, 0.00056986336, -0.00026972976);
  single = quartic(x, 0.32246703, -0.06735222, 0.020581605, -0.0073874155, single);
  let double = 2.9721794654830896e-7;
  double = quartic(x, 4.393274934906816e-6, -1.974772477621686e-6, 9.004412309753105e-7, -5.806656945619937e-7, double);
  double = quartic(
    x,
    9.945793599305407e-5,
    -4.492376709257784e-5,
    2.0503603478913038e-5,
    -9.456101174323165e-6,
    double,
  );
  double = quartic(
    x,
    0.0028905103318157366,
    -0.00119275390128912,
    0.0005096694957497812,
    -0.00022315497285208688,
    double,
  );
  double = quartic(x, 0.3224670334241133, -0.06735230105319574, 0.02058080842776642, -0.007385551028926637, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.42278433) : mulAdd(double, x, 0.42278433509846713);
}

/** a (lgamma(a) - Stirling's formula) at x = 1 / a^2, for a >= 8. */
export function stirlingTail(x: number): number {
  "use kernel";
  const single = -0.0027655193;
  let double = -0.0016532212917632232;
  double = quartic(
    x,
    -0.00277777777760981,
    0.0007936506667704749,
    -0.0005952029236827666,
    0.0008373076104650788,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, 0.083333306) : mulAdd(double, x, 0.0833333333333333);
}

/** E1(x) + ln x, for x in [0, 1]. */
export function expintNear(x: number): number {
  "use kernel";
  let single = linear(x, 0.0015661953, -0.00015220368);
  single = quartic(x, 0.99999976, -0.24999635, 0.05553319, -0.010351017, single);
  let double = cubic(x, 3.059077694767621e-7, -2.7286730159751097e-8, 2.108795681705781e-9, -1.1021138374604631e-10);
  double = quartic(
    x,
    0.001666666658916298,
    -0.0002314814473952552,
    2.8344570585650554e-5,
    -3.099994604276568e-6,
    double,
  );
  double = quartic(x, 0.9999999999999999, -0.24999999999999553, 0.05555555555545702, -0.010416666665534294, double);
  return isSinglePrecision() ? mulAdd(single, x, -0.5772157) : mulAdd(double, x, -0.5772156649015329);
}
