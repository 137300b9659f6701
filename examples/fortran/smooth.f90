! Sets each inner element of b to the mean of its four neighbours in a.
subroutine smooth(m, n, a, b)
  implicit none
  integer, intent(in) :: m, n
  double precision, intent(in) :: a(m, n)
  double precision, intent(inout) :: b(m, n)
  b(2:m-1, 2:n-1) = ((a(1:m-2, 2:n-1) + a(3:m, 2:n-1)) + (a(2:m-1, 1:n-2) + a(2:m-1, 3:n))) / 4
end subroutine
