# The recipes of docs/guides/build-systems.md, as the page has them, against an installed Sled.
# bats file_tags=native

load ../support/shell/sled
load installed

ALL=$'main 1\nmain;check 1\nmain;parse 3'
WITHOUT_CHECK=$'main 1\nmain;parse 3'

setup_file() {
  install_for_file
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  need pkg-config
  PATH=$PREFIX/bin:$PATH
  export CCACHE_DIR=$PWD/ccache
  cp "$TESTSUITE"/install/project/* .
  echo '# nothing yet' >sled.list
}

# assert_runs PROGRAM PATHS
assert_runs() {
  SLED_OPTIONS='output=trace.sled quiet=1' "$1"
  assert_call_paths <<<"$2"
  rm trace.sled
}

assert_does_not_need_sled() {
  assert_equal "$(objdump -p "$1" | grep 'NEEDED.*sled')" ''
}

list_check_as_never() {
  printf '[never]\nfun:check\n' >sled.list
}

# cmake_project LANGUAGES <<LINES: configures it in ./out.
cmake_project() {
  need cmake ninja
  { printf 'cmake_minimum_required(VERSION 3.16)\nproject(app %s)\n' "$1" && cat; } >CMakeLists.txt
  cmake -G Ninja -B out "${@:2}"
}

@test "pkg-config links the runtime only into programs that are static or call the API" {
  local command
  command=$(recipe pkg-config)
  sh -ec "$command"
  assert_does_not_need_sled app
  assert_runs ./app "$ALL"
  sh -ec "$command -static-pie -flto"
  assert_runs ./app "$ALL"
  sh -ec "$command -DANNOTATED"
  assert_runs ./app "$ALL"$'\nmain;checking 1'
  assert_equal "sledmap $(pkg-config --modversion sled)" "$(sledmap --version)"
}

@test "pkg-config's libsled is the API without the plugin" {
  # shellcheck disable=SC2046 # a list of flags
  "$CC" -DANNOTATED app.c parse.c $(pkg-config --cflags --libs libsled) -o app
  assert_runs ./app 'checking 1'
}

@test "Make, with LTO, follows the list" {
  # shellcheck disable=SC2016 # make expands it
  printf '%s\n' 'CFLAGS = -O2 -flto' 'OBJECTS = app.o parse.o' 'app: $(OBJECTS)' "$(recipe Make)" >Makefile
  make
  assert_runs ./app "$ALL"
  list_check_as_never
  make
  assert_runs ./app "$WITHOUT_CHECK"
}

@test "CMake follows the list, through ccache too, and otherwise rebuilds nothing" {
  need ccache
  cmake_project C -DCMAKE_C_COMPILER_LAUNCHER=ccache <<LINES
add_executable(app app.c parse.c)
target_link_libraries(app m)
$(recipe CMake)
LINES
  cmake --build out
  assert_does_not_need_sled out/app
  assert_runs out/app "$ALL"
  list_check_as_never
  cmake --build out
  assert_runs out/app "$WITHOUT_CHECK"
  assert_equal "$(cmake --build out)" 'ninja: no work to do.'
}

@test "CMake instruments libraries, C++, LTO and static programs, and links the API" {
  printf '%s\n' '#include <sled/sled.hpp>' 'template <int, int> int f() { return 0; }' \
    'int main() { return f<1, 2>(); }' >app.cc
  cmake_project 'C CXX' -DCMAKE_BUILD_TYPE=Release <<'LINES'
find_package(Sled 0.1 REQUIRED)
add_library(shared SHARED parse.c)
add_library(archive STATIC parse.c)
sled_instrument(shared)
sled_instrument(archive)
foreach(program annotated static static-pie lto api)
  add_executable(${program} app.c)
endforeach()
foreach(program annotated static static-pie)
  sled_instrument(${program})
endforeach()
target_compile_definitions(annotated PRIVATE ANNOTATED)
target_link_libraries(annotated PRIVATE shared)
target_link_libraries(static PRIVATE archive -static)
target_link_libraries(static-pie PRIVATE archive)
target_link_options(static-pie PRIVATE -static-pie)
target_link_libraries(lto PRIVATE archive)
set_target_properties(archive lto PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
target_sources(api PRIVATE parse.c)
target_compile_definitions(api PRIVATE ANNOTATED)
target_link_libraries(api PRIVATE Sled::sled)
add_executable(cxx app.cc)
target_compile_options(cxx PRIVATE -O1 -fno-ipa-pure-const -fno-ipa-modref)
sled_instrument(cxx "noinline=f<1, 2>,main")
LINES
  cmake --build out
  assert_runs out/annotated "$ALL"$'\nmain;checking 1'
  for program in static static-pie lto; do assert_runs "out/$program" "$ALL"; done
  assert_runs out/api 'checking 1'
  assert_runs out/cxx $'main 1\nmain;int f<1, 2>() 1'
}

@test "CMake instruments Fortran" {
  export FC=${CC%gcc*}gfortran${CC##*gcc}
  command -v "$FC" || [ "$CC" = gcc ] || skip "there is no $FC"
  need "$FC"
  printf 'subroutine solve\nend\nprogram app\ncall solve\ncall solve\nend\n' >app.f90
  cmake_project Fortran <<LINES
add_executable(app app.f90)
$(recipe CMake)
LINES
  cmake --build out
  SLED_OPTIONS=output=trace.sled out/app
  assert_equal "$(reported_calls 'solve_?' | cut -d' ' -f2)" 2
}

@test "CMake says why it cannot instrument for Clang" {
  need clang-19 cmake ninja
  run -1 cmake_project C -DCMAKE_C_COMPILER=clang-19 <<LINES
add_executable(app app.c parse.c)
$(recipe CMake)
LINES
  assert_contains "$(tr -s ' \n' ' ' <<<"$output")" \
    'sled_instrument(app): Sled is a GCC plugin, but the C compiler is Clang.'
}

@test "Meson, with LTO, follows the list" {
  need meson ninja
  printf '%s\n' "project('app', 'c')" "$(recipe Meson)" >meson.build
  meson setup -Db_lto=true out
  ninja -C out
  assert_does_not_need_sled out/app
  assert_runs out/app "$ALL"
  list_check_as_never
  ninja -C out
  assert_runs out/app "$WITHOUT_CHECK"
}

@test "ccache reuses an object until the list changes" {
  need ccache
  sh -ec "$(recipe ccache)"
  sh -ec "$(recipe ccache)"
  assert_equal "$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }')" 1
  assert_equal "$(sledmap parse.o | grep -oE 'parse$|check$')" $'parse\ncheck'
  list_check_as_never
  sh -ec "$(recipe ccache)"
  assert_equal "$(sledmap parse.o | grep -oE 'parse$|check$')" parse
}

@test "Autotools keeps the plugin on libtool's LTO links" {
  need autoreconf automake libtoolize
  printf '%s\n' 'AC_INIT([app], [1])' 'AM_INIT_AUTOMAKE([foreign no-dependencies])' \
    'LT_INIT([disable-static])' 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
  printf '%s\n' 'lib_LTLIBRARIES = libparse.la' 'libparse_la_SOURCES = parse.c' \
    'bin_PROGRAMS = app' 'app_LDADD = libparse.la' >Makefile.am
  autoreconf --install
  CFLAGS='-O2 -flto' sh -ec "$(recipe Autotools)"
  assert_runs ./app "$ALL"
}
