#include "oclrt/KernelCache.h"

#include <gtest/gtest.h>

#include <csignal>
#include <sys/resource.h>
#include <unistd.h>

namespace aclang::oclrt {
namespace {

/// While it lives, a write past this size fails, as on a full disk.
class FullDisk {
public:
  explicit FullDisk(rlim_t bytes) : handler(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before);
    rlimit limit{bytes, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FullDisk(const FullDisk &) = delete;
  FullDisk &operator=(const FullDisk &) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
  }

private:
  void (*handler)(int);
  rlimit before{};
};

TEST(KernelCache, AFullDiskKeepsTheOldEntryAndNoDraft) {
  std::filesystem::path folder = testing::TempDir() + "kernel-cache-" + std::to_string(getpid());
  KernelCache cache(folder);
  ASSERT_TRUE(cache.store("key", "old"));
  bool wasStored = [&] {
    FullDisk full(1000);
    return cache.store("key", std::string(5000, 'x'));
  }();
  EXPECT_FALSE(wasStored);
  EXPECT_EQ(cache.find("key"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
  std::filesystem::remove_all(folder);
}

} // namespace
} // namespace aclang::oclrt
