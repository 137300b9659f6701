! ax = a x
subroutine product(n, m, a, x, ax)
  implicit none
  integer, intent(in) :: n, m
  double precision, intent(in) :: a(n, m), x(m)
  double precision, intent(out) :: ax(n)
  ax = matmul(a, x)
end subroutine
