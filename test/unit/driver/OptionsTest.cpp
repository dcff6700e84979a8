#include "driver/Options.h"

#include <gtest/gtest.h>

using namespace aclang;
using driver::parseCommandLine;
using Words = std::vector<std::string>;

TEST(Options, AValueIsNotTakenForAFlag) {
  Words words = {"-o", "-acc", "-Xlinker", "-Minfo"};
  EXPECT_EQ(parseCommandLine(words).clang, words);
}

TEST(Options, OwnFlagsGiveTheSameOptionsAgain) {
  Words own = parseCommandLine({"--emit=spir", "a.c", "-o", "out", "-tile-size=4,8", "-Rpass=.*",
                                "--offload-arch=mali"})
                  .own;
  driver::Options options = parseCommandLine(own).options;
  EXPECT_TRUE(options.offloads && options.remarks.done && !options.remarks.missed);
  EXPECT_EQ(options.output, "out");
  EXPECT_EQ(options.tileSizes, (std::vector<int64_t>{4, 8}));
  EXPECT_EQ(options.classes.at(0)->name, "mali");
}

TEST(Options, RefusesTileSizesThatAreNotPositiveNumbers) {
  for (const char *flag :
       {"-tile-size=", "-tile-size=0", "-tile-size=4,", "-tile-size=-1", "-tile-size=x"})
    EXPECT_THROW(parseCommandLine({flag}), ir::UserError) << flag;
}
