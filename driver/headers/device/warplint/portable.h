// Included ahead of a file of SYCL, OpenMP or Kokkos. It declares none of CUDA's names, which such a file may use.
#pragma once

#define _GLIBCXX_BITS_SPECFUN_H 1
#include <warplint/offload.h>
#include <warplint/openmp.h>

// Clang's own <new> for the device calls these.
#include <stdlib.h>
