// Each routine by one thread and by a team, checked by its residual in plain complex arithmetic.
// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: one test serves the serial and the team form
import { c64, c128, f32, f64, i32, parallelFor, teamPolicy, view, viewFrom } from "@granum/core";
import * as k from "@granum/kernels/batched";
import { describe, expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, seeded } from "../../../test/support/index.js";

const batch = 3;
const z = (value) => (typeof value === "number" ? { re: value, im: 0 } : value);
const times = (a, b) => ({ re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re });
const plus = (a, b) => ({ re: a.re + b.re, im: a.im + b.im });
const matrix = (rows, columns, at) =>
  Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => z(at(i, j))));
const product = (A, B) =>
  matrix(A.length, B[0].length, (i, j) => B.reduce((sum, row, p) => plus(sum, times(A[i][p], row[j])), z(0)));
const adjoint = (A) => matrix(A[0].length, A.length, (i, j) => ({ re: A[j][i].re, im: -A[j][i].im }));
const masked = (A, keeps) => matrix(A.length, A[0].length, (i, j) => (keeps(i, j) ? A[i][j] : 0));
const identity = (n) => matrix(n, n, (i, j) => Number(i === j));

onEverySpace("batched routines", (space) => {
  const everything = [f32, f64, c64, c128].flatMap((dtype) => ["serial", "team"].map((by) => [by, dtype]));
  const some = { serial: everything, debug: [["team", c128]], webgpu: [["team", f32]] }[space.name] ?? [
    ["serial", f64],
    ["team", c64],
  ];
  const forms = process.env.GRANUM_TEST_ALL_TYPES ? everything : some;

  describe.each(forms.map(([by, dtype]) => [by, dtype.name, dtype]))("by %s in %s", (by, _, dtype) => {
    const isSingle = dtype === f32 || dtype === c64;
    const random = seeded(11);
    const draw = (rows, columns) =>
      Array.from({ length: batch }, () =>
        matrix(rows, columns, () => ({ re: random() - 0.5, im: dtype.fields ? random() - 0.5 : 0 })),
      );
    const upload = (all) =>
      viewFrom(
        "batch",
        dtype,
        all.flat(2).map((entry) => (dtype.fields ? entry : entry.re)),
        { extents: [batch, all[0].length, all[0][0].length] },
      );
    async function download(source) {
      const [flat, [, rows, columns = 1]] = [await elementsOf(source), source.extents];
      return Array.from({ length: batch }, (_, b) =>
        matrix(rows, columns, (i, j) => flat[(b * rows + i) * columns + j]),
      );
    }
    function expectNear(found, expected) {
      const gaps = found
        .flat()
        .map((entry, at) => Math.hypot(entry.re - expected.flat()[at].re, entry.im - expected.flat()[at].im));
      expect(Math.max(...gaps)).toBeLessThan(isSingle ? 1e-4 : 1e-12);
    }
    /** Runs `body(call, item)` for each item, where `call("Lu")` is the routine in this form. Gives what each returned. */
    async function launch(body) {
      const outcomes = view("outcomes", i32, [batch]);
      if (by === "serial")
        parallelFor("serial", batch, (item) =>
          outcomes.set(
            item,
            body((name) => k[`serial${name}`], item),
          ),
        );
      else {
        parallelFor("team", teamPolicy(batch, { teamSize: 8 }), (team) => {
          outcomes[team.leagueRank] = body(
            (name) =>
              (...args) =>
                k[`team${name}`](team, ...args),
            team.leagueRank,
          );
        });
      }
      return elementsOf(outcomes);
    }

    it("solves and inverts with pivoting, and reports a singular matrix", async () => {
      const [A, B] = [draw(5, 5), draw(5, 2)];
      A[0][0][0] = z(0);
      // Rounding leaves this one a last pivot that is not 0.
      A[2] = matrix(5, 5, (i, j) => (i < 2 || j < 2 ? Number(i === j) : (3 * i + j - 7) / 10));
      const [LU, X, spoilt, inverse, pivots] = [
        upload(A),
        upload(B),
        upload(A),
        upload(A),
        view("pivots", i32, [batch, 5]),
      ];
      const solved = await launch(
        (call, b) =>
          call("Lu")(LU[b], pivots[b]) &&
          call("SolveLu")(LU[b], pivots[b], X[b]) &&
          call("Inverse")(spoilt[b], inverse[b]),
      );
      expect(solved).toEqual([1, 1, 0]);
      for (const b of [0, 1]) {
        expectNear(product(A[b], (await download(X))[b]), B[b]);
        expectNear(product(A[b], (await download(inverse))[b]), identity(5));
      }
    });

    it("solves with a triangle from either side", async () => {
      const A = draw(4, 4).map((each) => matrix(4, 4, (i, j) => plus(each[i][j], z(i === j ? 2 : 0))));
      const [B, v] = [draw(3, 4), draw(1, 4)];
      const [T, X, x] = [upload(A), upload(B), upload(v)];
      await launch(
        (call, b) => call("Trsm")("R", "U", "H", "N", 2, T[b], X[b]) && call("Trsv")("L", "N", "U", T[b], x[b][0]),
      );
      for (const [b, each] of A.entries()) {
        expectNear(
          product((await download(X))[b], adjoint(masked(each, (i, j) => j >= i))),
          matrix(3, 4, (i, j) => times(z(2), B[b][i][j])),
        );
        const lower = matrix(4, 4, (i, j) => (i > j ? each[i][j] : Number(i === j)));
        expectNear(
          product(
            lower,
            (await download(x))[b][0].map((entry) => [entry]),
          ),
          v[b],
        );
      }
    });

    it("solves tridiagonal and banded systems that need pivoting", async () => {
      const [A, B] = [draw(7, 7), draw(7, 2)];
      for (const each of A) for (let i = 0; i < 6; i++) each[i + 1][i] = each[i][i + 1] = plus(each[i][i + 1], z(1));
      for (const each of A) [each[0][0], each[6][6]] = [z(0), z(3)];
      const bands = upload(A.map((each) => matrix(6, 7, (row, j) => each[row - 3 + j]?.[j] ?? 9)));
      const diagonals = upload(
        A.map((each) => matrix(3, 7, (row, i) => [each[i + 1]?.[i], each[i][i], each[i][i + 1]][row] ?? 0)),
      );
      const [X, Y] = [upload(B), upload(B)];
      const solved = await launch(
        (call, b) =>
          call("SolveBanded")(2, 1, bands[b], X[b]) &&
          call("SolveTridiagonal")(
            diagonals.subview(b, 0, [0, 6]),
            diagonals[b][1],
            diagonals.subview(b, 2, [0, 6]),
            Y[b],
          ),
      );
      expect(solved).toEqual([1, 1, 1]);
      for (const [b, each] of A.entries()) {
        expectNear(
          product(
            masked(each, (i, j) => i - j <= 2 && j - i <= 1),
            (await download(X))[b],
          ),
          B[b],
        );
        expectNear(
          product(
            masked(each, (i, j) => Math.abs(i - j) <= 1),
            (await download(Y))[b],
          ),
          B[b],
        );
      }
    });

    it("factors as Q R", async () => {
      const A = draw(5, 3);
      A[1] = masked(A[1], (_, j) => j > 0);
      const [QR, Q, turned, tau] = [
        upload(A),
        upload(A.map(() => identity(5))),
        upload(A),
        view("tau", dtype, [batch, 3]),
      ];
      await launch(
        (call, b) =>
          (call("Qr")(QR[b], tau[b]) ??
            call("ApplyQ")("N", QR[b], tau[b], Q[b]) ??
            call("ApplyQ")("H", QR[b], tau[b], turned[b])) === undefined,
      );
      for (const [b, each] of A.entries()) {
        const [R, unitary] = [masked((await download(QR))[b], (i, j) => j >= i), (await download(Q))[b]];
        expectNear(product(unitary, R), each);
        expectNear(product(adjoint(unitary), unitary), identity(5));
        expectNear((await download(turned))[b], R);
      }
    });

    it("finds the SVD, with an exact 0 and a whole U at a zero row and rank 2", async () => {
      const A = draw(3, 3);
      A[1] = masked(A[1], (i) => i > 0);
      A[2] = masked(A[2], () => false);
      const [U, Vt, S] = [upload(A), upload(A), view("S", isSingle ? f32 : f64, [batch, 3])];
      expect(await launch((call, b) => call("Svd")(U[b], S[b], Vt[b]))).toEqual([1, 1, 1]);
      for (const [b, each] of A.entries()) {
        const [left, right, values] = [
          (await download(U))[b],
          (await download(Vt))[b],
          (await elementsOf(S)).slice(3 * b, 3 * b + 3),
        ];
        expectNear(
          product(
            left,
            matrix(3, 3, (i, j) => times(z(values[i]), right[i][j])),
          ),
          each,
        );
        for (const unitary of [left, right]) expectNear(product(adjoint(unitary), unitary), identity(3));
        expect([values, values[2] === 0]).toEqual([values.toSorted((p, q) => q - p), b > 0]);
      }
    });

    it("multiplies, over NaN where beta is 0", async () => {
      const [A, B] = [draw(4, 3), draw(4, 2)];
      const [a, b, C] = [upload(A), upload(B), upload(A.map(() => matrix(3, 2, () => Number.NaN)))];
      if (by === "team") k.batchedGemm("H", "N", 1, a, b, 0, C);
      else {
        parallelFor("products", batch, (item) => {
          k.serialGemm("H", "N", 3, a[item], b[item], 0, C[item]);
          for (let j = 0; j < 2; j++) k.serialGemv("H", -2, a[item], b[item].transpose()[j], 1, C[item].transpose()[j]);
        });
      }
      for (const [item, found] of (await download(C)).entries()) expectNear(found, product(adjoint(A[item]), B[item]));
    });

    it.each(["Cg", "Gmres"])("solves sparse systems by %s", async (name) => {
      const n = 12;
      const places = matrix(n, n, () => 0)
        .flatMap((row, i) => row.map((_, j) => [i, j]))
        .filter(([i, j]) => [0, 1, 5].includes(Math.abs(i - j)));
      const A = draw(n, n).map((each) =>
        matrix(n, n, (i, j) => plus(plus(each[i][j], name === "Cg" ? adjoint(each)[i][j] : z(0)), z(i === j ? 5 : 0))),
      );
      const B = draw(1, n);
      B[1] = masked(B[1], () => false);
      const rowMap = viewFrom(
        "rowMap",
        i32,
        Array.from({ length: n + 1 }, (_, row) => places.filter(([i]) => i < row).length),
      );
      const entries = viewFrom(
        "entries",
        i32,
        places.map(([, j]) => j),
      );
      const [values, sides, X] = [
        upload(A.map((each) => [places.map(([i, j]) => each[i][j])])),
        upload(B),
        upload(draw(1, n)),
      ].map((each) => each.subview([0, batch], 0, [0, each.extents[2]]));
      const options = { tolerance: isSingle ? 1e-5 : 1e-13, restart: 4 };
      if (by === "team")
        expect(
          (await k[`batched${name}`]({ rowMap, entries }, values, sides, X, options)).map((each) => each.converged),
        ).toEqual([true, true, true]);
      else {
        const work = view("work", dtype, [batch, k.krylovWorkSize(name.toLowerCase(), n, 4)]);
        expect(
          await launch(
            (call, b) => call(name)({ rowMap, entries, values: values[b] }, sides[b], X[b], work[b], options).converged,
          ),
        ).toEqual([1, 1, 1]);
      }
      for (const [b, x] of (await download(X)).entries())
        expectNear(
          product(
            masked(A[b], (i, j) => [0, 1, 5].includes(Math.abs(i - j))),
            x,
          ),
          B[b],
        );
    });
  });

  it("refuses extents that do not agree", async () => {
    const [A, b] = [view("A", f32, [3, 3]), view("b", f32, [2])];
    await expectError(
      () => parallelFor("solve", 1, () => void k.serialGesv(A, b)),
      "bounds",
      "gets 2 as the right side's rows, and needs 3",
    );
    await expectError(() => k.batchedCg({ rowMap: [0, 1], entries: [0] }, A, A, A), "argument", "rowMap is not a view");
  });
});
