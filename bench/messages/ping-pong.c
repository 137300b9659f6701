// C's side of the message benchmark. It is loaded into Granum's own two ranks, and has its own buffer.
#include <mpi.h>
#include <stdlib.h>

static double *message;
static int count, rank;

// Gives 0 if this library was built for another MPI than the one that is running.
int set_up(int n) {
  int running;
  MPI_Initialized(&running);
  if (!running) return 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  count = n;
  free(message);
  message = malloc(n * sizeof *message);
  for (int i = 0; i < n; i++) message[i] = rank == 0 ? i + 1 : 0;
  return 1;
}

void bounce(int trips, int blocking) {
  for (int leg = 0; leg < 2 * trips; leg++) {
    MPI_Request request = MPI_REQUEST_NULL;
    int sends = leg % 2 == rank, other = 1 - rank;
    if (blocking && sends) MPI_Send(message, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
    else if (blocking) MPI_Recv(message, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (sends) MPI_Isend(message, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &request);
    else MPI_Irecv(message, count, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &request);
    if (!blocking) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

int arrived(void) {
  for (int i = 0; i < count; i++)
    if (message[i] != i + 1) return 0;
  return 1;
}
