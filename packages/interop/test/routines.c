// A function on a row-major array of structs.
struct particle {
  short id;
  double mass;
};

double weigh(int rows, int columns, const struct particle *cells, float scale) {
  double total = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) total += (i + 1) * cells[i * columns + j].id * cells[i * columns + j].mass;
  return scale * total;
}
