// OpenMP's simple locks. A lock is the first word of its omp_lock_t.

void omp_init_lock(unsigned *lock) { *lock = 0; }
void omp_init_lock_with_hint(unsigned *lock, unsigned hint) { *lock = 0; }
void omp_destroy_lock(unsigned *lock) {}

int omp_test_lock(unsigned *lock) {
  unsigned wasHeld;
#pragma omp atomic capture seq_cst
  {
    wasHeld = *lock;
    *lock = 1;
  }
  return !wasHeld;
}

void omp_set_lock(unsigned *lock) {
  while (!omp_test_lock(lock)) {
  }
}

void omp_unset_lock(unsigned *lock) {
#pragma omp atomic write seq_cst
  *lock = 0;
}
