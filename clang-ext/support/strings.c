// The parts of <string.h> that need no memory of their own.

void *memmove(void *to, const void *from, size_t size) {
  char *target = to;
  const char *source = from;
  if ((size_t)target - (size_t)source >= size)
    for (size_t i = 0; i < size; ++i)
      target[i] = source[i];
  else
    for (size_t i = size; i-- > 0;)
      target[i] = source[i];
  return to;
}

int memcmp(const void *left, const void *right, size_t size) {
  const unsigned char *a = left;
  const unsigned char *b = right;
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i])
      return a[i] - b[i];
  return 0;
}

void *memchr(const void *memory, int wanted, size_t size) {
  const unsigned char *bytes = memory;
  for (size_t i = 0; i < size; ++i)
    if (bytes[i] == (unsigned char)wanted)
      return (void *)(bytes + i);
  return 0;
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length] != 0)
    ++length;
  return length;
}

int strncmp(const char *a, const char *b, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i] || a[i] == 0)
      return (unsigned char)a[i] - (unsigned char)b[i];
  return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, ~(size_t)0); }

char *strcpy(char *to, const char *from) { return __builtin_memcpy(to, from, strlen(from) + 1); }
