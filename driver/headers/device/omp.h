// OpenMP's routines, as a target region sees them.
#pragma once

#include <stddef.h>
#include <warplint/openmp.h>

inline int omp_get_thread_num() { return __warplint::omp::thread(); }
inline int omp_get_num_threads() { return __warplint::omp::threads(); }
inline int omp_get_team_num() { return __warplint::omp::team(); }
inline int omp_get_num_teams() { return __warplint::omp::teams(); }
inline int omp_is_initial_device() { return 0; }
int omp_get_max_threads(), omp_get_thread_limit(), omp_get_num_procs(), omp_in_parallel(), omp_get_level();
int omp_get_num_devices(), omp_get_default_device(), omp_get_initial_device(), omp_get_device_num();
int omp_get_max_teams(), omp_get_teams_thread_limit();
void omp_set_num_threads(int), omp_set_default_device(int), omp_set_dynamic(int), omp_set_nested(int);
void omp_set_num_teams(int), omp_set_teams_thread_limit(int), omp_set_max_active_levels(int);
double omp_get_wtime(), omp_get_wtick();

void *omp_target_alloc(size_t, int), omp_target_free(void *, int), *omp_get_mapped_ptr(const void *, int);
int omp_target_is_present(const void *, int);
int omp_target_memcpy(void *, const void *, size_t, size_t, size_t, int, int);

struct omp_lock_t {};
void omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *);
void omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
