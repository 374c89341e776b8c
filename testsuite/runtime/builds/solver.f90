! Each kind of Fortran procedure, with call counts known by construction.
module shapes
  implicit none
  type :: square
    integer :: side = 3
  contains
    procedure :: area
  end type
  interface
    module integer function outline(side)
      integer, intent(in) :: side
    end function
  end interface
contains
  integer function area(self)
    class(square), intent(in) :: self
    area = times(self%side, self%side) + 1
  end function

  integer function times(a, b)
    integer, intent(in) :: a, b
    times = a * b
  end function

  integer function by_value(scale, n)
    real, intent(in) :: scale
    integer(8), value :: n
    by_value = int(scale * real(n))
  end function

  integer function reference_first(a, n)
    integer, intent(in) :: a
    integer(8), value :: n
    reference_first = a + int(n)
  end function
end module

submodule (shapes) details
contains
  module procedure outline
    outline = helper(side) + 1
  end procedure

  integer function helper(side)
    integer, intent(in) :: side
    helper = side * 4
  end function
end submodule

subroutine legacy(total, text)
  integer :: total
  character(*) :: text
  total = total + len(text)
end subroutine

subroutine bound(total) bind(c, name="from_c")
  use iso_c_binding
  integer(c_int) :: total
  total = total + 1
end subroutine

program solver
  use shapes
  implicit none
  interface
    subroutine bound(total) bind(c, name="from_c")
      use iso_c_binding
      integer(c_int) :: total
    end subroutine
  end interface
  type(square) :: tile
  integer, volatile :: total, step

  total = 0
  do step = 1, 3
    tile%side = step
    total = total + tile%area()
  end do
  total = total + outline(step)
  total = total + by_value(real(step), 10_8 + step)
  total = total + reference_first(step, 20_8 + step)
  call legacy(total, "four")
  call bound(total)
  call inner()
  print "(i0)", total
contains
  subroutine inner()
    total = total * 2
  end subroutine
end program
