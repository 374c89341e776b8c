! A call for each way in which Fortran passes an argument.
module m
  type point
    integer :: x
    real(8) :: y
  end type
contains
  integer function mixed(n, r, word, v, w, cells, p, absent, flag, code, z)
    integer :: n, cells(3)
    real(8) :: r
    character(*) :: word
    integer, value :: v
    real, value :: w
    type(point) :: p
    integer, optional :: absent
    logical :: flag
    character(4) :: code
    complex :: z
    mixed = n + v
  end function

  function filled(n, shaped, after)
    integer :: filled(3), n, shaped(:), after
    filled = n + shaped(1) + after
  end function

  function repeated(n)
    character(5) :: repeated
    integer :: n
    repeated = repeat('a', n)
  end function
end module

program main
  use m
  print *, mixed(-1, 2.5d0, 'hello', 4, 0.5, [7, 8, 9], point(10, 11.5d0), flag=.true., code='abcd', z=(1.0, 2.0))
  print *, filled(3, [1, 2], 4), repeated(5)
end program
