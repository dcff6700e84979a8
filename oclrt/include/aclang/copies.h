/* The part of <aclang/resident.h> that keeps copies of host memory on a device. It includes
   nothing, because it stands before the program's own feature macros. */
#ifndef ACLANG_COPIES_H
#define ACLANG_COPIES_H
#pragma GCC system_header

typedef __SIZE_TYPE__ aclang_size;

/* OpenMP's routines, under names that cannot clash with <omp.h>. They are weak, so that a build
   with no offloading links too. */
#define ACLANG_OMP(result, name, parameters)                                                       \
  extern result aclang_omp_##name parameters __asm__("omp_" #name) __attribute__((weak))
ACLANG_OMP(void *, target_alloc, (aclang_size, int));
ACLANG_OMP(void, target_free, (void *, int));
ACLANG_OMP(int, target_memcpy, (void *, void *, aclang_size, aclang_size, aclang_size, int, int));
ACLANG_OMP(int, target_associate_ptr, (void *, void *, aclang_size, aclang_size, int));
ACLANG_OMP(int, target_disassociate_ptr, (void *, int));
ACLANG_OMP(int, get_initial_device, (void));
ACLANG_OMP(int, get_default_device, (void));
ACLANG_OMP(int, get_num_devices, (void));
ACLANG_OMP(int, get_level, (void));
ACLANG_OMP(int, get_max_threads, (void));
ACLANG_OMP(int, get_max_active_levels, (void));
ACLANG_OMP(int, get_num_procs, (void));
ACLANG_OMP(void, set_teams_thread_limit, (int));
extern int aclang_print(int, const char *, ...) __asm__("dprintf");
extern void aclang_exit(int) __asm__("exit");

struct aclang_range {
  aclang_size begin, end;
};

/* Bytes that are current on the device. Those in `newer` are stale on the host. */
struct aclang_piece {
  struct aclang_range range, newer;
  /* What was sent, if the piece may hold more than arrays. Then only changes come back. */
  char *sent;
  /* It lasts for one loop. */
  int is_visitor;
  struct aclang_piece *next;
};

/* Device memory that is associated with a span of the host's addresses. */
struct aclang_copy {
  struct aclang_range span;
  char *memory;
  int device;
  struct aclang_piece *pieces;
  struct aclang_copy *next;
};

/* Weak, so that all the files of a program share it. */
__attribute__((weak)) __thread struct aclang_copy *aclang_copies;

static __inline__ void aclang_require(int holds, const char *what) {
  if (!holds) {
    aclang_print(2, "error: %s\n", what);
    aclang_exit(1);
  }
}

static __inline__ void *aclang_allocate(aclang_size bytes) {
  void *memory = __builtin_calloc(1, bytes);
  aclang_require(memory != 0, "the host has no memory left to track the device's data");
  return memory;
}

static __inline__ struct aclang_range aclang_between(aclang_size begin, aclang_size end) {
  struct aclang_range range = {begin, end > begin ? end : begin};
  return range;
}

static __inline__ struct aclang_range aclang_at(const volatile void *start, aclang_size bytes) {
  return aclang_between((aclang_size)start, (aclang_size)start + bytes);
}

static __inline__ aclang_size aclang_length(struct aclang_range a) { return a.end - a.begin; }

static __inline__ struct aclang_range aclang_common(struct aclang_range a, struct aclang_range b) {
  return aclang_between(a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end);
}

static __inline__ struct aclang_range aclang_hull(struct aclang_range a, struct aclang_range b) {
  if (a.begin == a.end || b.begin == b.end)
    return a.begin == a.end ? b : a;
  return aclang_between(a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end);
}

static __inline__ int aclang_meet(struct aclang_range a, struct aclang_range b) {
  return aclang_length(aclang_common(a, b)) > 0;
}

static __inline__ int aclang_holds(struct aclang_range outer, struct aclang_range inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

static __inline__ void aclang_move(const struct aclang_copy *copy, struct aclang_range range,
                                   void *host, int sends) {
  aclang_size offset = range.begin - copy->span.begin, bytes = aclang_length(range);
  int initial = aclang_omp_get_initial_device();
  aclang_require(
      (sends ? aclang_omp_target_memcpy(copy->memory, host, bytes, offset, 0, copy->device, initial)
             : aclang_omp_target_memcpy(host, copy->memory, bytes, 0, offset, initial,
                                        copy->device)) == 0,
      "a copy between the host and the device has failed");
}

static __inline__ void aclang_fetch(const struct aclang_copy *copy, struct aclang_piece *piece) {
  char *host = (char *)piece->newer.begin, *sent, *now;
  aclang_size bytes = aclang_length(piece->newer), i;
  if (bytes > 0 && piece->sent == 0) {
    aclang_move(copy, piece->newer, host, 0);
  } else if (bytes > 0) {
    sent = piece->sent + (piece->newer.begin - piece->range.begin);
    now = (char *)aclang_allocate(bytes);
    aclang_move(copy, piece->newer, now, 0);
    for (i = 0; i < bytes; i++)
      if (now[i] != sent[i])
        host[i] = sent[i] = now[i];
    __builtin_free(now);
  }
  piece->newer.end = piece->newer.begin;
}

/* What becomes of the pieces that the host wants. */
enum aclang_fate { aclang_stay, aclang_all_go, aclang_visitors_go, aclang_inexact_go };

static __inline__ void aclang_give_back(struct aclang_copy *copy, struct aclang_range range,
                                        enum aclang_fate fate) {
  struct aclang_piece **link = &copy->pieces, *piece;
  while ((piece = *link) != 0) {
    int goes = aclang_meet(piece->range, range) &&
               (fate == aclang_all_go || (fate == aclang_visitors_go && piece->is_visitor) ||
                (fate == aclang_inexact_go && piece->sent != 0 && !piece->is_visitor));
    if (goes || (fate == aclang_stay && aclang_meet(piece->newer, range)))
      aclang_fetch(copy, piece);
    if (goes) {
      *link = piece->next;
      __builtin_free(piece->sent);
      __builtin_free(piece);
    } else {
      link = &piece->next;
    }
  }
}

static __inline__ void aclang_touch(struct aclang_range range, int writes) {
  struct aclang_copy *copy;
  for (copy = aclang_copies; copy != 0; copy = copy->next)
    aclang_give_back(copy, range, writes ? aclang_all_go : aclang_stay);
}

/* Ends the copies that meet the range. With `is_dead`, nothing in it needs to come back. */
static __inline__ void aclang_release(struct aclang_range range, int is_dead) {
  struct aclang_copy **link = &aclang_copies, *copy;
  struct aclang_piece *piece;
  while ((copy = *link) != 0) {
    if (!aclang_meet(copy->span, range)) {
      link = &copy->next;
      continue;
    }
    for (piece = copy->pieces; piece != 0 && is_dead; piece = piece->next)
      if (aclang_holds(range, piece->newer))
        piece->newer.end = piece->newer.begin;
    aclang_give_back(copy, copy->span, aclang_all_go);
    aclang_omp_target_disassociate_ptr((void *)copy->span.begin, copy->device);
    aclang_omp_target_free(copy->memory - copy->span.begin % 64, copy->device);
    *link = copy->next;
    __builtin_free(copy);
  }
}

static __inline__ struct aclang_copy *aclang_copy_of(struct aclang_range range) {
  struct aclang_copy *copy = aclang_copies;
  while (copy != 0 && !aclang_holds(copy->span, range))
    copy = copy->next;
  return copy;
}

/* Null if the device has no room, or if the program has mapped a part of the span itself. */
static __inline__ struct aclang_copy *aclang_admit(struct aclang_range span, int device) {
  struct aclang_copy *copy = aclang_copy_of(span);
  aclang_size skew = span.begin % 64, bytes = aclang_length(span);
  char *memory;
  if (copy != 0 && copy->device == device)
    return copy;
  aclang_release(span, 0);
  memory = (char *)aclang_omp_target_alloc(skew + bytes, device);
  if (memory == 0)
    return 0;
  if (aclang_omp_target_associate_ptr((void *)span.begin, memory, bytes, skew, device) != 0) {
    aclang_omp_target_free(memory, device);
    return 0;
  }
  copy = (struct aclang_copy *)aclang_allocate(sizeof *copy);
  copy->span = span;
  copy->memory = memory + skew;
  copy->device = device;
  copy->next = aclang_copies;
  return aclang_copies = copy;
}

/* How a loop uses some bytes. */
enum {
  aclang_written = 1,
  /* Their earlier values do not matter. */
  aclang_filled = 2,
  /* The host may change some of them without saying so. */
  aclang_inexact = 4,
  aclang_visiting = 8
};

/* Makes the bytes current on the device. */
static __inline__ void aclang_supply(struct aclang_copy *copy, struct aclang_range range, int how) {
  int keeps_sent = (how & (aclang_inexact | aclang_visiting)) != 0;
  struct aclang_piece *piece;
  if (range.begin == range.end)
    return;
  for (piece = copy->pieces; piece != 0; piece = piece->next)
    if (aclang_meet(piece->range, range)) {
      struct aclang_range known = piece->range;
      aclang_supply(copy, aclang_between(range.begin, known.begin), how);
      aclang_supply(copy, aclang_between(known.end, range.end), how);
      return;
    }
  if (keeps_sent || (how & aclang_filled) == 0)
    aclang_move(copy, range, (void *)range.begin, 1);
  for (piece = copy->pieces; piece != 0 && !keeps_sent; piece = piece->next)
    if (piece->sent == 0 && (piece->range.end == range.begin || piece->range.begin == range.end)) {
      piece->range = aclang_hull(piece->range, range);
      return;
    }
  piece = (struct aclang_piece *)aclang_allocate(sizeof *piece);
  piece->range = range;
  piece->is_visitor = (how & aclang_visiting) != 0;
  if (keeps_sent)
    piece->sent = (char *)__builtin_memcpy(aclang_allocate(aclang_length(range)),
                                           (void *)range.begin, aclang_length(range));
  piece->next = copy->pieces;
  copy->pieces = piece;
}

static __inline__ void aclang_note_written(struct aclang_copy *copy, struct aclang_range range) {
  struct aclang_piece *piece;
  for (piece = copy->pieces; piece != 0; piece = piece->next)
    piece->newer = aclang_hull(piece->newer, aclang_common(piece->range, range));
}

/* Makes the device's copy of a pointer point into the device's copy of its target. */
static __inline__ void aclang_attach(struct aclang_range slot) {
  struct aclang_copy *holder = aclang_copy_of(slot), *target;
  struct aclang_piece *piece;
  char *pointer;
  __builtin_memcpy(&pointer, (void *)slot.begin, sizeof pointer);
  target = aclang_copy_of(aclang_at(pointer, 1));
  target = target != 0 ? target : aclang_copy_of(aclang_at(pointer, 0));
  if (target == 0)
    return;
  pointer = target->memory + ((aclang_size)pointer - target->span.begin);
  aclang_move(holder, slot, &pointer, 1);
  for (piece = holder->pieces; piece != 0; piece = piece->next)
    if (piece->sent != 0 && aclang_holds(piece->range, slot))
      __builtin_memcpy(piece->sent + (slot.begin - piece->range.begin), &pointer, sizeof pointer);
}

#endif
