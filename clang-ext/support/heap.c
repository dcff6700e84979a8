// The device's heap. Blocks have sizes of a power of two, and a freed block waits in a list for the
// next request of its size. The runtime provides the memory, with the size set and the rest zero.

enum { heapHeaderBytes = 1024, naturalAlignment = 16 };

struct Heap {
  size_t size;
  /// Of the memory after the header that was ever handed out.
  size_t used;
  /// By the logarithm of the block's size: the offset of a free block, which holds the next one.
  size_t freeBlocks[64];
  /// The offset of the latest `static` variable.
  size_t statics;
};

/// Stands just before what the program gets.
struct Label {
  size_t requested;
  unsigned sizeLogarithm;
  /// From the start of the block to the end of this label.
  unsigned distance;
};

void __aclang_fail(const char *message);

extern struct Heap __oclrt_heap;
#pragma omp declare target to(__oclrt_heap)

static struct Label *labelOf(void *memory) { return (struct Label *)memory - 1; }

void *aligned_alloc(size_t alignment, size_t size) {
  struct Heap *heap = &__oclrt_heap;
  alignment = alignment < naturalAlignment ? naturalAlignment : alignment;
  if (size > heap->size || alignment > 1U << 30)
    return 0;
  unsigned logarithm = 64 - __builtin_clzl(size + alignment - 1);
  size_t blockSize = (size_t)1 << logarithm;
  size_t block;
#pragma omp critical
  {
    block = heap->freeBlocks[logarithm];
    if (block != 0) {
      heap->freeBlocks[logarithm] = *(size_t *)((char *)heap + block);
    } else if (blockSize <= heap->size - heapHeaderBytes - heap->used) {
      block = heapHeaderBytes + heap->used;
      heap->used += blockSize;
    }
  }
  if (block == 0)
    return 0;
  char *start = (char *)heap + block;
  unsigned distance = alignment - (size_t)start % alignment;
  *labelOf(start + distance) = (struct Label){size, logarithm, distance};
  return start + distance;
}

void *malloc(size_t size) { return aligned_alloc(naturalAlignment, size); }

void free(void *memory) {
  struct Heap *heap = &__oclrt_heap;
  if (memory == 0)
    return;
  size_t offset = (size_t)memory - (size_t)heap;
  if (offset > heap->size)
    __aclang_fail("a region frees memory that was not allocated in a region");
  struct Label label = *labelOf(memory);
  size_t block = offset - label.distance;
#pragma omp critical
  {
    *(size_t *)((char *)heap + block) = heap->freeBlocks[label.sizeLogarithm];
    heap->freeBlocks[label.sizeLogarithm] = block;
  }
}

size_t __aclang_allocated_size(void *memory) { return labelOf(memory)->requested; }

static void *zeroed(size_t alignment, size_t count, size_t each) {
  size_t size;
  void *memory = __builtin_mul_overflow(count, each, &size) ? 0 : aligned_alloc(alignment, size);
  return memory == 0 ? 0 : __builtin_memset(memory, 0, size);
}

void *calloc(size_t count, size_t each) { return zeroed(naturalAlignment, count, each); }

void *realloc(void *old, size_t size) {
  void *memory = malloc(size);
  if (memory != 0 && old != 0) {
    size_t oldSize = labelOf(old)->requested;
    __builtin_memcpy(memory, old, oldSize < size ? oldSize : size);
    free(old);
  }
  return memory;
}

// Every allocator of OpenMP uses this heap. The handle of one that the program made holds its
// alignment, above the numbers of the predefined ones.

enum { firstOwnAllocator = 1024, alignmentTrait = 2, accessTrait = 3, syncHintTrait = 1 };

struct Trait {
  int key;
  size_t value;
};

size_t omp_init_allocator(size_t space, int count, const struct Trait *traits) {
  size_t alignment = 0;
  for (int i = 0; i < count; ++i) {
    if (traits[i].key == alignmentTrait)
      alignment = traits[i].value;
    else if (traits[i].key != accessTrait && traits[i].key != syncHintTrait)
      __aclang_fail("an allocator on a device can have only the traits 'alignment', 'access' and "
                    "'sync_hint'");
  }
  return firstOwnAllocator + alignment;
}

void omp_destroy_allocator(size_t allocator) {}

static size_t alignmentFor(size_t allocator, size_t asked) {
  return allocator > firstOwnAllocator + asked ? allocator - firstOwnAllocator : asked;
}

void *omp_aligned_alloc(size_t alignment, size_t size, size_t allocator) {
  return size == 0 ? 0 : aligned_alloc(alignmentFor(allocator, alignment), size);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t each, size_t allocator) {
  return count == 0 || each == 0 ? 0 : zeroed(alignmentFor(allocator, alignment), count, each);
}

void *omp_alloc(size_t size, size_t allocator) { return omp_aligned_alloc(1, size, allocator); }

void *omp_calloc(size_t count, size_t each, size_t allocator) {
  return omp_aligned_calloc(1, count, each, allocator);
}

void omp_free(void *memory, size_t allocator) { free(memory); }

/// Stands just before a `static` variable.
struct StaticLabel {
  /// The host's address of its function, and its place in that.
  size_t function;
  size_t site;
  /// The offset of the variable that was made before it.
  size_t next;
} __attribute__((aligned(naturalAlignment)));

void *__aclang_find_static(size_t function, size_t site) {
  struct Heap *heap = &__oclrt_heap;
  size_t offset = __atomic_load_n(&heap->statics, __ATOMIC_ACQUIRE);
  while (offset != 0) {
    struct StaticLabel *label = (struct StaticLabel *)((char *)heap + offset) - 1;
    if (label->function == function && label->site == site)
      break;
    offset = label->next;
  }
  return offset == 0 ? 0 : (char *)heap + offset;
}

void *__aclang_allocate_static(size_t alignment, size_t size) {
  size_t lead = alignment < sizeof(struct StaticLabel) ? sizeof(struct StaticLabel) : alignment;
  char *block = aligned_alloc(alignment, lead + size);
  return block == 0 ? 0 : __builtin_memset(block + lead, 0, size);
}

/// The caller holds the lock of `critical`.
void __aclang_publish_static(void *variable, size_t function, size_t site) {
  struct Heap *heap = &__oclrt_heap;
  struct StaticLabel *label = (struct StaticLabel *)variable - 1;
  label->function = function;
  label->site = site;
  label->next = heap->statics;
  __atomic_store_n(&heap->statics, (char *)variable - (char *)heap, __ATOMIC_RELEASE);
}
