// For each solution, a slip that its check must catch: a swapped index wherever there are two.
export const slips = {
  "1-patterns/outer-product": ["A[i][j]", "A[j][i]"],
  "1-patterns/select": ["chosen[before] = i", "chosen[i] = before"],
  "1-patterns/y-a-x": ["A[i][j]", "A[j][i]"],
  "2-views/layouts": ["[forRows, forColumns]", "[forColumns, forRows]"],
  "2-views/mirrors": ["hostA.set(i, j,", "hostA.set(j, i,"],
  "3-data/block": ["y[i] * A[i][j] * x[j]", "y[i] * A[j][i] * x[j]"],
  "3-data/commonest": ["insert(ids[i], 1)", "insert(1, ids[i])"],
  "3-data/deposit": ["update(cells[p][0], cells[p][1]", "update(cells[p][1], cells[p][0]"],
  "3-data/dual-view": ["A[i][j]", "A[j][i]"],
  "3-data/trace": ["A[i][j] * z[j]", "A[i][j] * z[i]"],
  "4-teams/medians": ["A[i][j]", "A[j][i]"],
  "4-teams/scratch": ["A[e][i][j]", "A[e][j][i]"],
  "4-teams/y-a-x": ["A[i][j]", "A[j][i]"],
};
