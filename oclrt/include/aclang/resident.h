/* For a file from `aclang --emit=openmp`. Its loops say what they use, and the code between them
   says what it touches, so data moves only when the side that needs it is stale. This needs
   nothing but OpenMP's standard routines. */
#ifndef ACLANG_RESIDENT_H
#define ACLANG_RESIDENT_H
#pragma GCC system_header

#include "copies.h"

/* Data stays on the device only while the running code says what it touches. Code that is away
   may also free memory. */
enum aclang_mode { aclang_away, aclang_paused, aclang_tracking };

enum { aclang_most_blocks = 256, aclang_most_uses = 512 };

/* Beside those of copies.h. */
enum {
  /* The size of an object, which is not itself an access. */
  aclang_is_object = 16,
  /* The loop must not change these bytes through another pointer. */
  aclang_is_fixed = 32,
  aclang_is_pointer = 64,
  /* It reaches the device as an argument. */
  aclang_is_passed = 128,
  aclang_is_unbounded = 256,
  /* An object that may be an element of a larger one, so it bounds only the uses that name it. */
  aclang_is_referred_to = 512,
  aclang_is_named = 1024
};

struct aclang_use {
  const char *name;
  aclang_size pointer;
  struct aclang_range touched, span;
  int how;
};

struct aclang_tracker {
  enum aclang_mode mode;
  /* The largest allocations that are known to be alive. */
  struct aclang_range blocks[aclang_most_blocks];
  int block_count;
  /* Of the next loop. */
  struct aclang_use uses[aclang_most_uses];
  int use_count;
};

__attribute__((weak)) __thread struct aclang_tracker aclang_state;

/* Set for a file that may move a pointer to before its array, and so into another. */
#ifndef ACLANG_POINTERS_STRAY
#define ACLANG_POINTERS_STRAY 0
#endif

#define ACLANG_EVERYTHING aclang_between(0, (aclang_size) - 1)
#define ACLANG_JOIN_EXPANDED(a, b) a##b
#define ACLANG_JOIN(a, b) ACLANG_JOIN_EXPANDED(a, b)
#define ACLANG_AT_END(function)                                                                    \
  ACLANG_JOIN(aclang_scope_, __COUNTER__) __attribute__((__cleanup__(function), __unused__))

/* Allocations */

static __inline__ void *aclang_note_block(const volatile void *start, aclang_size bytes) {
  struct aclang_range *blocks = aclang_state.blocks, block = aclang_at(start, bytes);
  int i, smallest = 0;
  if (start == 0 || aclang_state.mode != aclang_tracking || aclang_omp_get_level() > 0)
    return (void *)start;
  for (i = 0; i < aclang_state.block_count; i++) {
    if (aclang_meet(blocks[i], block))
      return (void *)start;
    smallest = aclang_length(blocks[i]) < aclang_length(blocks[smallest]) ? i : smallest;
  }
  blocks[i < aclang_most_blocks ? aclang_state.block_count++ : smallest] = block;
  return (void *)start;
}

/* The block that starts there ends. */
static __inline__ void aclang_drop_block(aclang_size start, int is_dead) {
  struct aclang_range *blocks = aclang_state.blocks;
  int i = 0;
  while (i < aclang_state.block_count && blocks[i].begin != start)
    i++;
  if (i < aclang_state.block_count) {
    aclang_release(blocks[i], is_dead);
    blocks[i] = blocks[--aclang_state.block_count];
  } else if (start != 0) {
    aclang_release(ACLANG_EVERYTHING, 0);
  }
}

extern int aclang_madvise(void *, aclang_size, int) __asm__("madvise");
extern int aclang_page_size(void) __asm__("getpagesize");
extern int *aclang_errno(void) __asm__("__errno_location");

/* False also where the system cannot tell. */
static __inline__ int aclang_is_readable(struct aclang_range range) {
  enum { populate_read = 22 };
  int i, saved = *aclang_errno(), status;
  for (i = 0; i < aclang_state.block_count; i++)
    if (aclang_holds(aclang_state.blocks[i], range))
      return 1;
  range.begin -= range.begin % aclang_page_size();
  status = aclang_madvise((void *)range.begin, aclang_length(range), populate_read);
  *aclang_errno() = saved;
  return status == 0;
}

static __inline__ void *aclang_malloc(aclang_size bytes) {
  return aclang_note_block(__builtin_malloc(bytes), bytes);
}

static __inline__ void *aclang_calloc(aclang_size count, aclang_size bytes) {
  return aclang_note_block(__builtin_calloc(count, bytes), count * bytes);
}

extern void *aclang_plain_aligned_alloc(aclang_size, aclang_size) __asm__("aligned_alloc");
static __inline__ void *aclang_aligned_alloc(aclang_size alignment, aclang_size bytes) {
  return aclang_note_block(aclang_plain_aligned_alloc(alignment, bytes), bytes);
}

extern int aclang_plain_memalign(void **, aclang_size, aclang_size) __asm__("posix_memalign");
static __inline__ int aclang_posix_memalign(void **to, aclang_size alignment, aclang_size bytes) {
  int status = aclang_plain_memalign(to, alignment, bytes);
  if (status == 0)
    aclang_note_block(*to, bytes);
  return status;
}

static __inline__ void *aclang_realloc(void *old, aclang_size bytes) {
  aclang_drop_block((aclang_size)old, 0);
  return aclang_note_block(__builtin_realloc(old, bytes), bytes);
}

static __inline__ void aclang_free(void *block) {
  aclang_drop_block((aclang_size)block, 1);
  __builtin_free(block);
}

#ifdef __cplusplus
template <class Element> Element *aclang_new(Element *array, aclang_size count) {
  return (Element *)aclang_note_block(array, count * sizeof *array);
}

template <class Element> Element *aclang_delete(Element *array) {
  aclang_drop_block((aclang_size)array, 1);
  return array;
}
#endif

static __inline__ void aclang_end_local(struct aclang_range *variable) {
  int i;
  aclang_release(*variable, 1);
  for (i = aclang_state.block_count; i-- > 0;)
    if (aclang_meet(aclang_state.blocks[i], *variable))
      aclang_state.blocks[i] = aclang_state.blocks[--aclang_state.block_count];
}

/* After the declaration of an array or a struct that a loop may use. */
#define ACLANG_LOCAL(x)                                                                            \
  struct aclang_range ACLANG_AT_END(aclang_end_local) =                                            \
      aclang_at(aclang_note_block(&(x), sizeof(x)), sizeof(x))

/* Host code */

/* The host is about to use the allocation that this points into. With null, it uses nothing. */
static __inline__ void aclang_host_uses(const volatile void *pointer, int writes) {
  int i, is_known = pointer == 0;
  for (i = 0; i < aclang_state.block_count && aclang_copies != 0; i++)
    if (aclang_holds(aclang_state.blocks[i], aclang_at(pointer, 0))) {
      aclang_touch(aclang_state.blocks[i], writes);
      is_known |= aclang_holds(aclang_state.blocks[i], aclang_at(pointer, 1));
    }
  if (!is_known || (ACLANG_POINTERS_STRAY && pointer != 0))
    aclang_touch(ACLANG_EVERYTHING, writes);
}

/* For a pointer in a struct that the statement may never reach, and that may then be gone. */
static __inline__ void aclang_host_uses_member(const volatile void *member, int writes) {
  void *pointer;
  if (aclang_copies == 0 || member == 0)
    return;
  if (aclang_is_readable(aclang_at(member, sizeof pointer)))
    aclang_host_uses(*(void **)__builtin_memcpy(&pointer, (void *)member, sizeof pointer), writes);
  else
    aclang_touch(ACLANG_EVERYTHING, writes);
}

#define aclang_host_reads(pointer) aclang_host_uses(pointer, 0)
#define aclang_host_writes(pointer) aclang_host_uses(pointer, 1)
#define aclang_host_reads_member(base, x) aclang_host_uses_member((base) ? &(x) : 0, 0)
#define aclang_host_writes_member(base, x) aclang_host_uses_member((base) ? &(x) : 0, 1)
#define aclang_host_reads_variable(x) aclang_touch(aclang_at(&(x), sizeof(x)), 0)
#define aclang_host_writes_variable(x) aclang_touch(aclang_at(&(x), sizeof(x)), 1)
#define aclang_host_reads_all() aclang_touch(ACLANG_EVERYTHING, 0)
#define aclang_host_writes_all() aclang_touch(ACLANG_EVERYTHING, 1)

static __inline__ enum aclang_mode aclang_switch_to(enum aclang_mode mode) {
  enum aclang_mode old = aclang_state.mode;
  if (mode != aclang_tracking)
    aclang_release(ACLANG_EVERYTHING, 0);
  if (mode == aclang_away)
    aclang_state.block_count = 0;
  aclang_state.mode = mode;
  return old;
}

static __inline__ void aclang_switch_back(enum aclang_mode *mode) { aclang_switch_to(*mode); }

/* Around code that does not say what it touches. Only after `leave` may that be other files'. */
#define aclang_leave() ((void)aclang_switch_to(aclang_away))
#define aclang_pause() ((void)aclang_switch_to(aclang_paused))
#define aclang_resume() ((void)aclang_switch_to(aclang_tracking))

/* Each starts a function that launches loops. The second is for one that says nothing. */
#define ACLANG_TRACKED                                                                             \
  enum aclang_mode ACLANG_AT_END(aclang_switch_back) = aclang_switch_to(aclang_tracking)
#define ACLANG_UNTRACKED                                                                           \
  enum aclang_mode ACLANG_AT_END(aclang_switch_back) = aclang_switch_to(aclang_away)
/* After the declaration of an object whose destructor may free memory. */
#define ACLANG_LEAVE_AT_END enum aclang_mode ACLANG_AT_END(aclang_switch_back) = aclang_away

/* Loops */

static __inline__ int aclang_use(const char *name, const volatile void *pointer,
                                 struct aclang_range touched, int how) {
  struct aclang_use use = {name, (aclang_size)pointer, touched, touched, how};
  if (pointer == 0)
    return (how & aclang_is_fixed) == 0;
  if (aclang_state.use_count == aclang_most_uses)
    return 0;
  if ((how & aclang_is_fixed) != 0)
    aclang_touch(touched, 0);
  aclang_state.uses[aclang_state.use_count++] = use;
  return 1;
}

static __inline__ int aclang_use_elements(const char *name, const volatile void *pointer,
                                          aclang_size bytes, long first, long count, int how) {
  return aclang_use(name, pointer,
                    aclang_at((const volatile char *)pointer + (count > 0 ? first * bytes : 0),
                              count > 0 ? count * bytes : 0),
                    count == -1 ? how | aclang_is_unbounded : how);
}

static __inline__ int aclang_use_both(const char *name, const volatile void *a,
                                      const volatile void *b) {
  int count = aclang_state.use_count;
  if (a == 0 || b == 0)
    return 1;
  if (!aclang_use(name, a, aclang_at(a, 0), 0))
    return 0;
  aclang_state.uses[count].span =
      aclang_between((aclang_size)(a < b ? a : b), (aclang_size)(a < b ? b : a));
  return 1;
}

/* These describe the next loop, and are true if it may run on the device. */
#define ACLANG_UNKNOWN (-1)
#define ACLANG_SECTION(p, first, count, how)                                                       \
  aclang_use_elements(#p, p, sizeof *(p), first, count, how)
#define ACLANG_READS(p, first, count) ACLANG_SECTION(p, first, count, 0)
#define ACLANG_WRITES(p, first, count) ACLANG_SECTION(p, first, count, aclang_written)
#define ACLANG_FILLS(p, first, count)                                                              \
  ACLANG_SECTION(p, first, count, aclang_written | aclang_filled)
/* A variable that the loop names. */
#define ACLANG_OBJECT(x) aclang_use(#x, &(x), aclang_at(&(x), sizeof(x)), aclang_is_object)
#define ACLANG_REFERENCE(x)                                                                        \
  aclang_use(#x, &(x), aclang_at(&(x), sizeof(x)), aclang_is_object | aclang_is_referred_to)
/* Values that the loop reads once: a variable, and a part of what `base` points to. */
#define ACLANG_VALUE(x)                                                                            \
  aclang_use(#x, &(x), aclang_at(&(x), sizeof(x)), aclang_is_fixed | aclang_is_passed)
#define ACLANG_PART(base, x, how)                                                                  \
  aclang_use(#x, base, aclang_at(&(x), sizeof(x)), aclang_is_fixed | aclang_visiting | (how))
#define ACLANG_MEMBER(base, x) ACLANG_PART(base, x, 0)
#define ACLANG_POINTER(base, x) ACLANG_PART(base, x, aclang_is_pointer)
#define ACLANG_VECTOR(base, v)                                                                     \
  (ACLANG_POINTER(base, ((char **)&(v))[0]) && ACLANG_POINTER(base, ((char **)&(v))[1]) &&         \
   aclang_use(#v, (v).data(), aclang_at((v).data(), (v).size() * sizeof *(v).data()),              \
              aclang_is_object))
/* The loop compares the two. */
#define ACLANG_TOGETHER(a, b) aclang_use_both(#a, a, b)

/* Empty if the size of what holds the pointer is not known. */
static __inline__ struct aclang_range aclang_object_of(const struct aclang_use *use) {
  struct aclang_range place = aclang_at((void *)use->pointer, 1), found = {0, 0};
  int i, is_named = (use->how & aclang_is_named) != 0;
  if (ACLANG_POINTERS_STRAY && !is_named)
    return found;
  for (i = 0; i < aclang_state.use_count; i++)
    if ((aclang_state.uses[i].how & aclang_is_object) != 0 &&
        (is_named || (aclang_state.uses[i].how & aclang_is_referred_to) == 0) &&
        aclang_holds(aclang_state.uses[i].touched, place))
      found = aclang_hull(found, aclang_state.uses[i].touched);
  for (i = 0; i < aclang_state.block_count; i++)
    if (aclang_holds(aclang_state.blocks[i], place) &&
        (found.begin == found.end || (use->how & aclang_is_unbounded) == 0))
      found = aclang_hull(found, aclang_state.blocks[i]);
  return found;
}

/* Returns whether it has bounds. */
static __inline__ int aclang_bound(struct aclang_use *use) {
  struct aclang_range object = aclang_object_of(use);
  int has_object = object.begin < object.end;
  if ((use->how & aclang_is_unbounded) != 0) {
    use->touched = object;
    use->how = (use->how & ~aclang_filled) | aclang_inexact;
  } else if ((use->how & aclang_inexact) != 0 && aclang_meet(object, use->touched)) {
    use->touched = aclang_common(object, use->touched);
  } else if ((use->how & aclang_inexact) != 0) {
    use->how |= aclang_visiting;
    if (use->touched.begin < use->touched.end && !aclang_is_readable(use->touched))
      return 0;
  }
  /* The host says nothing about its scalars. */
  if (aclang_length(use->touched) <= 16)
    use->how |= aclang_visiting;
  /* A region finds a pointer's target only if the pointer itself lies in it. */
  use->span = aclang_hull(aclang_hull(use->span, use->touched), object);
  if (use->span.begin < use->span.end)
    use->span = aclang_hull(use->span, aclang_at((void *)use->pointer, 1));
  if ((use->how & aclang_is_passed) != 0)
    use->span.end = use->span.begin;
  return has_object || (use->how & aclang_is_unbounded) == 0;
}

/* Spans that overlap must share one copy. */
static __inline__ void aclang_join_spans(struct aclang_use *uses, struct aclang_use *end) {
  struct aclang_use *use, *other;
  struct aclang_copy *copy;
  int has_grown = 1;
  while (has_grown)
    for (has_grown = 0, use = uses; use < end; use++) {
      aclang_size before = aclang_length(use->span);
      for (other = uses; other < end; other++)
        if (aclang_meet(use->span, other->span))
          use->span = aclang_hull(use->span, other->span);
      for (copy = aclang_copies; copy != 0; copy = copy->next)
        if (aclang_meet(use->span, copy->span))
          use->span = aclang_hull(use->span, copy->span);
      has_grown |= aclang_length(use->span) > before;
    }
}

static __inline__ int aclang_is_access(const struct aclang_use *use) {
  return (use->how & (aclang_is_object | aclang_is_passed)) == 0 &&
         use->touched.begin < use->touched.end;
}

/* Returns why the loop cannot run on the device, as a format for `*name`, or else null. */
static __inline__ const char *aclang_place(const char **name) {
  struct aclang_use *uses = aclang_state.uses, *end = uses + aclang_state.use_count, *use, *other;
  int turn;
  for (use = uses; use < end; use++)
    if (*name = use->name, !aclang_bound(use))
      return "the size of what '%s' points to is not known";
  for (use = uses; use < end; use++)
    for (other = uses; other < end && (use->how & aclang_is_fixed) != 0; other++)
      if (*name = use->name,
          (other->how & aclang_written) != 0 &&
              (other->pointer != use->pointer || (use->how & aclang_is_passed) != 0) &&
              aclang_meet(use->touched, other->touched))
        return "it may change '%s' through a pointer";
  aclang_join_spans(uses, end);
  for (use = uses; use < end; use++)
    if (*name = use->name, use->span.begin < use->span.end &&
                               aclang_admit(use->span, aclang_omp_get_default_device()) == 0)
      return "the device cannot take '%s'";
  for (use = uses; use < end; use++)
    if (aclang_is_access(use) && (use->how & aclang_visiting) != 0)
      aclang_give_back(aclang_copy_of(use->span), use->touched, aclang_inexact_go);
  /* What is filled goes last, because another name may read it first. */
  for (turn = 0; turn < 3; turn++)
    for (use = uses; use < end; use++)
      if (aclang_is_access(use) && turn == ((use->how & aclang_visiting) != 0 ? 0
                                            : (use->how & aclang_filled) != 0 ? 2
                                                                              : 1))
        aclang_supply(aclang_copy_of(use->span), use->touched, use->how);
  for (use = uses; use < end; use++)
    if ((use->how & aclang_is_pointer) != 0)
      aclang_attach(use->touched);
    else if (aclang_is_access(use) && (use->how & aclang_written) != 0)
      aclang_note_written(aclang_copy_of(use->span), use->touched);
  return 0;
}

extern char *aclang_getenv(const char *) __asm__("getenv");
extern int aclang_atoi(const char *) __asm__("atoi");

/* Why the program's own settings keep its loops on the host, or null. */
static __inline__ const char *aclang_objection(void) {
  volatile float one = 1, tiny = 1e-30f, more = one + tiny, less = one - tiny;
  const char *given;
  if (aclang_omp_get_level() > 0)
    return "it is inside another parallel region";
  if (more != less)
    return "the program has set a rounding mode";
  if (aclang_omp_get_max_threads() > 1 && aclang_omp_get_max_active_levels() > 0)
    return 0;
  given = aclang_getenv("OMP_NUM_THREADS");
  return (given != 0 ? aclang_atoi(given) : aclang_omp_get_num_procs()) == 1
             ? 0
             : "the program has turned its threads off";
}

/* Brings the data to the side on which the loop is to run, and returns whether that is a device. */
static __inline__ int aclang_ready(const char *site, int *has_warned, int is_described) {
  const char *name = "", *cause = is_described ? 0 : "its data cannot be described";
  int has_device = aclang_omp_target_alloc != 0 &&
                   aclang_omp_get_default_device() < aclang_omp_get_num_devices();
  if (has_device && cause == 0)
    cause = aclang_objection();
  if (has_device && cause == 0)
    cause = aclang_place(&name);
  aclang_state.use_count = 0;
  if (cause != 0 || !has_device)
    aclang_release(ACLANG_EVERYTHING, 0);
  /* A team on the host would take every core, whatever the program has asked for. */
  if ((cause != 0 || !has_device) && aclang_omp_set_teams_thread_limit != 0)
    aclang_omp_set_teams_thread_limit(
        aclang_omp_get_max_active_levels() > 0 ? aclang_omp_get_max_threads() : 1);
  if (cause != 0 && has_device && !__atomic_exchange_n(has_warned, 1, __ATOMIC_RELAXED)) {
    aclang_print(2, "%s: warning: the loop stays on the host: ", site);
    aclang_print(2, cause, name);
    aclang_print(2, "\n");
  }
  /* With no device, OpenMP itself decides what happens. */
  return cause == 0 || !has_device;
}

#define ACLANG_LINE_EXPANDED(line) #line
#define ACLANG_LINE(line) ACLANG_LINE_EXPANDED(line)
/* Declares `aclang_offloads`, for the directive's `if` clause. */
#define ACLANG_BEGIN(...)                                                                          \
  static int aclang_has_warned;                                                                    \
  const int aclang_offloads =                                                                      \
      aclang_ready(__FILE__ ":" ACLANG_LINE(__LINE__), &aclang_has_warned, __VA_ARGS__)

static __inline__ void aclang_end(void) {
  struct aclang_copy *copy = aclang_copies, *next;
  for (; copy != 0; copy = next) {
    next = copy->next;
    aclang_give_back(copy, copy->span, aclang_visitors_go);
    if (copy->pieces == 0 || aclang_state.mode != aclang_tracking)
      aclang_release(copy->span, 0);
  }
}

#endif
