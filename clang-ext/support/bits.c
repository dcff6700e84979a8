// Builtins on the bits of an integer, by their names without `__builtin_`.

int ffsll(long long x) { return x == 0 ? 0 : __builtin_ctzll(x) + 1; }
int ffsl(long x) { return ffsll(x); }
int ffs(int x) { return ffsll(x); }

int parityll(unsigned long long x) { return __builtin_popcountll(x) & 1; }
int parityl(unsigned long x) { return parityll(x); }
int parity(unsigned x) { return parityll(x); }

int clrsbll(long long x) { return __builtin_clzll((unsigned long long)(x < 0 ? ~x : x) << 1 | 1); }
int clrsbl(long x) { return clrsbll(x); }
int clrsb(int x) { return clrsbll(x) - 32; }

/// Exchanges each group of bits that the mask selects with the group above it.
static unsigned long exchange(unsigned long x, unsigned long mask, int width) {
  return (x & mask) << width | (x >> width & mask);
}

unsigned long bswap64(unsigned long x) {
  x = exchange(x, 0x00ff00ff00ff00ff, 8);
  x = exchange(x, 0x0000ffff0000ffff, 16);
  return exchange(x, 0x00000000ffffffff, 32);
}
unsigned bswap32(unsigned x) { return bswap64(x) >> 32; }
unsigned short bswap16(unsigned short x) { return bswap64(x) >> 48; }

unsigned long bitreverse64(unsigned long x) {
  x = exchange(x, 0x5555555555555555, 1);
  x = exchange(x, 0x3333333333333333, 2);
  return bswap64(exchange(x, 0x0f0f0f0f0f0f0f0f, 4));
}
unsigned bitreverse32(unsigned x) { return bitreverse64(x) >> 32; }
unsigned short bitreverse16(unsigned short x) { return bitreverse64(x) >> 48; }
unsigned char bitreverse8(unsigned char x) { return bitreverse64(x) >> 56; }
