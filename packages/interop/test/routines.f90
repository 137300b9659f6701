! Routines in the styles that Fortran libraries have.
subroutine stamp(m, n, a, lda, factor)
  integer :: m, n, lda, i, j
  double precision :: a(lda, *), factor
  do j = 1, n
    do i = 1, m
      a(i, j) = factor * a(i, j) + 10 * i + j
    end do
  end do
end subroutine

subroutine letters(first, count, second)
  character(*) :: first, second
  integer :: count
  count = 100000 * len(first) + 1000 * len(second) + ichar(second(2:2))
end subroutine

module modern
  use iso_c_binding
contains
  function turn(n, z, by) result(count) bind(c)
    integer(c_int64_t), value :: n
    complex(c_double_complex) :: z(n), by
    integer(c_int64_t) :: count
    z = z * by
    count = n
  end function
end module
