#include "Helpers.h"
#include "ir/Verify.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/passes/CountLoops.h"
#include "ir/passes/PrivatizeScalars.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitSerialCode.h"

#include <gtest/gtest.h>

using namespace aclang;
using test::parallelLoop;
using test::parseRegion;

namespace {

bool mendsRace(const std::string &body) {
  ir::Region region = parseRegion("(decl (%t f64) 0:f64)" + parallelLoop(body));
  std::ostringstream messages;
  ir::Diagnostics diagnostics(messages, {});
  bool mended = ir::privatizeScalars(region.body, diagnostics);
  ir::verify(region, {});
  return mended;
}

bool isCounted(const std::string &body, const std::string &after = "") {
  ir::Region region = parseRegion("(decl (%k i32) 0:i32) (while (lt bool %k %n) {" + body +
                                  "} {(assign %k (add i32 %k 1:i32))})" + after);
  ir::countLoops(region.body);
  ir::verify(region, {});
  return ir::contains<ir::For>(region.body);
}

} // namespace

TEST(PrivatizeScalars, TakesAScalarThatIsWrittenFirst) {
  EXPECT_TRUE(mendsRace("(assign %t (index f64 %a %i)) (assign (index f64 %b %i) %t)"));
}

TEST(PrivatizeScalars, LeavesAScalarThatIsReadFirst) {
  EXPECT_FALSE(mendsRace("(assign (index f64 %b %i) %t) (assign %t (index f64 %a %i))"));
}

TEST(PrivatizeScalars, LeavesAScalarWhoseWriteCanBeJumpedOver) {
  EXPECT_FALSE(mendsRace("(if (lt bool %i 3:i32) {(goto \"use\")} {}) (assign %t (index f64 %a %i))"
                         "(label \"use\") (assign (index f64 %b %i) %t)"));
}

TEST(PrivatizeScalars, LeavesAFlagThatIsOnlySet) {
  EXPECT_FALSE(mendsRace("(if (lt bool %i 3:i32) {(assign %t 1:f64)} {})"));
}

TEST(CountLoops, TakesAPlainLoop) { EXPECT_TRUE(isCounted("(assign (index f64 %a %k) 0:f64)")); }

TEST(CountLoops, LeavesALoopThatChangesItsCounter) {
  EXPECT_FALSE(isCounted("(assign %k (mul i32 %k 2:i32))"));
}

TEST(CountLoops, LeavesASearchWhoseCounterIsReadAfterwards) {
  std::string search = "(if (lt bool (index f64 %a %k) 0:f64) {(break)} {})";
  EXPECT_TRUE(isCounted(search));
  EXPECT_FALSE(isCounted(search, "(assign (index f64 %b %k) 0:f64)"));
}

TEST(Simplify, DoesNotForwardACopyOfAVariableThatChanges) {
  ir::Region region =
      parseRegion("(decl (%old i32) %n) (assign %n 0:i32) (assign (index f64 %a %old) 1:f64)");
  ir::simplify(region.body);
  EXPECT_NE(test::text(region).find("(index f64 %a %old)"), std::string::npos);
}

TEST(SplitRegion, KeepsIntegersInThePlanAndMovesOtherValuesToMemory) {
  ir::Region region =
      parseRegion("(decl (%half i32) (div i32 %n 2:i32)) (decl (%first f64) (index f64 %a 0:i64))" +
                  parallelLoop("(assign (index f64 %b (add i32 %i %half)) %first)"));
  ir::splitRegion(region);
  ir::verify(region, {});
  EXPECT_EQ(region.body.at(0).as<ir::Decl>()->variable->name, "half");
  EXPECT_EQ(region.body.at(1).as<ir::Allocate>()->pointer->name, "first");
  EXPECT_TRUE(region.body.at(2).is<ir::Launch>());
}
