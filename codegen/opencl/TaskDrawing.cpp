#include "codegen/opencl/TaskDrawing.h"

#include "image/Image.h"
#include "ir/Walk.h"

namespace aclang::codegen::opencl {
namespace {

constexpr std::string_view inOrder =
    R"(// Each work-item draws one number past the end. The last to do so resets the counter.
static long aclang_take_task(global uint *control, long count, long items) {
  long task = atomic_inc(control);
  if (task == count + items - 1)
    atomic_xchg(control, 0);
  return task;
}

)";

constexpr std::string_view nearHome =
    R"(// A number for the driver's thread, which its stack gives away. Any answer is correct.
static uint aclang_home(global uint *control) {
  uint on_stack = 0;
  uint key = (uint)((size_t)&on_stack >> 18) + 1;
  uint home = 0;
  for (; home < ACLANG_HOMES - 1; ++home) {
    global uint *slot = control + ACLANG_KEYS + home;
    uint found = *(volatile global uint *)slot;
    if (found == key || (found == 0 && atomic_cmpxchg(slot, 0, key) == 0))
      break;
  }
  return home;
}

// Empties the share at home, and then the others. The last work-item to leave resets the counters.
static long aclang_take_near(global uint *control, uint count, uint items, uint home, uint *emptied) {
  uint shares = min(items, (uint)ACLANG_HOMES);
  uint each = (count + shares - 1) / shares;
  for (; *emptied < shares; ++*emptied) {
    uint share = (home + *emptied) % shares;
    uint drawn = atomic_inc(control + ACLANG_SHARES + ACLANG_LINE * share);
    if (drawn < each && share * each + drawn < count)
      return share * each + drawn;
    if (atomic_or(control, 0) != 0)
      break;
  }
  if (atomic_inc(control) == items - 1) {
    for (uint share = 0; share < shares; ++share)
      atomic_xchg(control + ACLANG_SHARES + ACLANG_LINE * share, 0);
    atomic_xchg(control, 0);
  }
  return count;
}

)";

} // namespace

bool drawsInOrder(const ir::Block &code) {
  return ir::contains<ir::Atomic, ir::Critical, ir::Fence, ir::Call, ir::Print>(code);
}

std::string taskFunctionsFor(std::string_view code) {
  std::string text;
  if (code.find("aclang_take_task(") != std::string_view::npos)
    text += inOrder;
  if (code.find("aclang_take_near(") != std::string_view::npos)
    text += concat("#define ACLANG_HOMES ", image::mostHomes, "\n#define ACLANG_KEYS ",
                   image::firstKeyWord, "\n#define ACLANG_SHARES ", image::firstShareWord,
                   "\n#define ACLANG_LINE ", image::wordsPerShare, "\n\n", nearHome);
  return text;
}

} // namespace aclang::codegen::opencl
