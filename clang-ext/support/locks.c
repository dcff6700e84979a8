// OpenMP's locks. A simple one is the first word of its omp_lock_t.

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

// A nestable lock is zero, or holds its owner above the number of times that it was set.
enum { nestingBits = 16, threadBits = 16 };

int omp_get_team_num(void);
int omp_get_ancestor_thread_num(int level);

/// Only the outermost `parallel` has more than one thread, and its first is the one that met it.
static size_t lockOwner(void) {
  int thread = omp_get_ancestor_thread_num(1);
  return ((size_t)omp_get_team_num() << threadBits) + (thread < 0 ? 0 : thread) + 1;
}

static int nestingOf(size_t state) { return state & ((1 << nestingBits) - 1); }

void omp_init_nest_lock(size_t *lock) { *lock = 0; }
void omp_init_nest_lock_with_hint(size_t *lock, unsigned hint) { *lock = 0; }
void omp_destroy_nest_lock(size_t *lock) {}

int omp_test_nest_lock(size_t *lock) {
  size_t owner = lockOwner();
  size_t state = __sync_val_compare_and_swap(lock, 0, (owner << nestingBits) + 1);
  if (state != 0 && state >> nestingBits != owner)
    return 0;
  return state == 0 ? 1 : nestingOf(__atomic_add_fetch(lock, 1, __ATOMIC_RELAXED));
}

void omp_set_nest_lock(size_t *lock) {
  while (!omp_test_nest_lock(lock)) {
  }
}

void omp_unset_nest_lock(size_t *lock) {
  size_t state = __atomic_load_n(lock, __ATOMIC_RELAXED);
  __atomic_store_n(lock, nestingOf(state) == 1 ? 0 : state - 1, __ATOMIC_RELEASE);
}
