// RUN: %aclangxx -std=c++20 %offload --offload-arch=cpu %s -o %t && %on-device %t
// Wherever a region stands, the host launches that region's kernel and no other's.
#include "check.h"

#define PRAGMA(text) _Pragma(#text)
#define SET(x, value)                                                                              \
  PRAGMA(omp target map(x)) { (x) = (value); }
#define COMPUTED(value)                                                                            \
  [] {                                                                                             \
    int x = 0;                                                                                     \
    SET(x, value) return x;                                                                        \
  }()

template <class Body> int run(Body body) {
  int x = 0;
  SET(x, body())
  return x;
}
template <class Tag> int valueOf() { return COMPUTED(Tag::value); }

int atStart = COMPUTED(1); // NOLINT(bugprone-throwing-static-initialization)
int destroyed;

namespace {
struct Base {};
// A virtual base makes Clang generate the constructor twice.
struct Holder : virtual Base {
  Holder() : listed(COMPUTED(3)) {
    int a = 0, b = 0;
    SET(a, 4) SET(b, 5) inBody = 10 * a + b;
  }
  ~Holder() {
    int x = 0;
    SET(x, 6) destroyed = x;
  }
  int byDefault = COMPUTED(2);
  int listed, inBody;
};
struct Derived : Holder {};
int withDefault(int x = COMPUTED(7)) { return x; }
} // namespace

int main() {
  EXPECT(atStart == 1 && withDefault() == 7);
  {
    Holder holder;
    EXPECT(holder.byDefault == 2 && holder.listed == 3 && holder.inBody == 45);
    EXPECT(Derived().inBody == 45);
  }
  EXPECT(destroyed == 6);

  int a = 0, b = 0;
#define TWO_REGIONS SET(a, 8) SET(b, 9)
  TWO_REGIONS
  EXPECT(a == 8 && b == 9);
#define ONE_DEAD                                                                                   \
  if (sizeof(int) == 1) {                                                                          \
    SET(a, 10)                                                                                     \
  } else {                                                                                         \
    SET(a, 11)                                                                                     \
  }
  ONE_DEAD; // NOLINT(bugprone-branch-clone): the branches are not alike.
  EXPECT(a == 11);
#define ONE_ON_HOST                                                                                \
  PRAGMA(omp target map(a) if (0)) { a = 12; }                                                     \
  SET(b, 13)
  ONE_ON_HOST
  EXPECT(a == 12 && b == 13);

  // These functions are spelled alike.
#define TWO_LAMBDAS a = COMPUTED(14), b = COMPUTED(15)
  TWO_LAMBDAS;
  EXPECT(a == 14 && b == 15);
#define TWO_INSTANCES a = run([] { return 16; }), b = run([] { return 17; })
  TWO_INSTANCES;
  EXPECT(a == 16 && b == 17);
  {
    struct Tag {
      enum : char { value = 18 };
    };
    a = valueOf<Tag>();
  }
  {
    struct Tag {
      enum : char { value = 19 };
    };
    b = valueOf<Tag>();
  }
  EXPECT(a == 18 && b == 19);

  auto generic = [](auto x) { SET(x, sizeof(x)) return x; };
  EXPECT(generic(short()) == 2 && generic(0.0) == 8);
}
