// RUN: %aclangxx -std=c++20 -O2 -Wno-openmp-mapping %offload %s -o %t && %on-device %t
// Objects are made and destroyed in the same order as on the host, on every way out of a scope.
#include "check.h"

#include <array>
#include <utility>

namespace {

struct Log {
  void add(int event) { events[count++] = event; }
  bool operator==(const Log &) const = default;

  std::array<int, 256> events{};
  int count = 0;
};

class Traced {
public:
  Traced(Log &log, int id) : log(&log), id(id) { log.add(id); }
  explicit Traced(Log &log) : Traced(log, 1) {}
  Traced(const Traced &other) : log(other.log), id(other.id + 100) { log->add(id); }
  Traced(Traced &&other) noexcept : log(other.log), id(std::exchange(other.id, 0) + 200) {
    log->add(id);
  }
  Traced &operator=(const Traced &) = delete;
  ~Traced() { log->add(self == this ? -id : 9999); }
  int number() const { return id; }

private:
  Log *log;
  int id;
  const Traced *self = this;
};

struct Pair : Traced {
  using Traced::Traced;
  explicit Pair(Log &log) : Traced(log, 20) {}
  int twice = 2 * number();
};

struct Holder {
  Traced first;
  std::array<Traced, 2> rest;
};

Traced make(Log &log, int id) { return id > 5 ? Traced(log, id) : Traced(log, id + 50); }
// NOLINTNEXTLINE(performance-unnecessary-value-param): passing by value is what is tested.
int take(Traced given) { return given.number(); }

int leaveEarly(Log &log, int stop) {
  Traced outer(log, 30);
  for (int i = 0; i < 4; ++i) {
    Traced inner(log, 31 + i);
    if (i == 0)
      continue;
    if (i == stop)
      return inner.number();
    switch (i) {
    case 1: {
      Traced chosen(log, 40);
      break;
    }
    default:
      goto done;
    }
  }
done:
  return 0;
}

void run(Log &log, int seven) {
  Traced plain(log);
  Traced made = make(log, seven);
  const Traced &extended = make(log, 2);
  log.add(take(made) + take(make(log, 8)) + extended.number());
  Traced moved = std::move(plain);
  log.add(seven > 3 && Traced(log, 9).number() > 0 ? Traced(log, 10).number() : take(moved));
  Pair own(log);
  Pair inherited(log, 21);
  log.add(own.twice + inherited.twice);
  Holder holder{Traced(log, 11), {Traced(log, 12), Traced(log, 13)}};
  Holder copy = holder;
  log.add(take(std::move(copy.rest[1])));
  log.add(leaveEarly(log, 1) + leaveEarly(log, seven));
  int next = seven;
  log.add(next << take(Traced(log, ++next)));
  log.events[log.count++] = log.count;
  auto *onHeap = new Traced[2]{Traced(log, 60), Traced(log, 61)};
  delete[] onHeap;
}

struct Counted {
  Counted() = default;
  Counted(const Counted &other) : value(other.value + 10) {}
  Counted &operator=(const Counted &other) {
    value = this == &other ? value : other.value + 1000;
    return *this;
  }
  ~Counted() { value = -1; }
  int value = 5;
};

void privateCopiesAreConstructed() {
  Counted fresh;
  Counted copied;
  Counted last;
  fresh.value = copied.value = 1;
  std::array<int, 8> seen{};
#pragma omp target map(seen, last) map(to : fresh, copied)
#pragma omp parallel for private(fresh) firstprivate(copied) lastprivate(last)
  for (int i = 0; i < 8; ++i) {
    seen[i] = fresh.value * 100 + copied.value;
    last.value = i;
  }
  for (int each : seen)
    EXPECT(each == 511);
  EXPECT(last.value == 1007);
}

} // namespace

int main(int argc, char **) {
  Log host;
  Log device;
  run(host, argc + 6);
#pragma omp target map(device)
  run(device, argc + 6);
  EXPECT(host.count > 50);
  EXPECT(device == host);
  privateCopiesAreConstructed();
}
