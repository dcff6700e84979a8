#include "../ir/Helpers.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "polyhedral/regions/AuditLoops.h"
#include "polyhedral/regions/Extents.h"

#include <gtest/gtest.h>

using namespace aclang;
using test::loop;
using test::parallelLoop;

namespace {

constexpr const char *previous = "(sub i32 %i 1:i32)";
constexpr const char *flat = "(add i32 (mul i32 %i %n) %j)";

std::string a(const std::string &subscript) { return "(index f64 %a " + subscript + ")"; }
std::string set(const std::string &place, const std::string &value = "0:f64") {
  return "(assign " + place + " " + value + ")";
}
std::string when(const std::string &test, const std::string &body) {
  return "(if " + test + " {" + body + "} {})";
}

/// Of `%a`, in elements, when `%n` is `n`.
std::string extentOf(const std::string &body, int n = 10) {
  ir::Region region = test::parseRegion(body);
  ir::Extent extent = polyhedral::findExtents(region).front();
  if (!extent.begin)
    return "unknown";
  auto valueOf = [&](const ir::Expr &offset) {
    ir::Substitution arguments = {{region.parameters[2], ir::integer(ir::Type::int32(), n)}};
    return ir::constantOf(ir::substitute(offset, arguments)).value() / 8;
  };
  if (valueOf(extent.end) <= valueOf(extent.begin))
    return "nothing";
  return concat(valueOf(extent.begin), "..", valueOf(extent.end), extent.isFilled ? " filled" : "");
}

bool isWarnedOf(const std::string &body) {
  ir::Region region = test::parseRegion("(decl (%t f64) 0:f64)" + parallelLoop(body));
  region.isOpenACC = true;
  std::ostringstream messages;
  ir::Diagnostics diagnostics(messages, {});
  polyhedral::auditIndependentLoops(region, diagnostics);
  return !messages.str().empty();
}

} // namespace

TEST(Extents, FollowConditionsAndEmptyLoops) {
  std::string guarded = loop("%i", "%n", when("(lt bool 0:i32 %i)", set(a(previous))));
  EXPECT_EQ(extentOf(guarded), "0..9 filled");
  EXPECT_EQ(extentOf(guarded, 1), "nothing");
  EXPECT_EQ(extentOf(loop("%i", "%n", when("(eq bool %i 0:i32)", "(continue)") + set(a(previous)))),
            "0..9 filled");
  EXPECT_EQ(extentOf(loop("%i", "%n", set(a(concat("(max i32 ", previous, " 2:i32)"))))),
            "2..9 filled");
}

TEST(Extents, EndAtTheLastElementOfATriangle) {
  EXPECT_EQ(extentOf(loop("%i", "%n", loop("%j", "%n", set(a(flat))))), "0..100 filled");
  EXPECT_EQ(extentOf(loop("%i", "%n", loop("%j", "%i", set(a(flat))))), "10..99");
  EXPECT_EQ(extentOf(loop("%i", "%n", loop("%j", "(sub i32 %n %i)", set(a(flat))))), "0..91");
}

TEST(Extents, AreFilledOnlyForCertain) {
  EXPECT_EQ(extentOf(loop("%i", "%n", set(a("%i"), a("%i")))), "0..10");
  EXPECT_EQ(extentOf(loop("%i", "%n", set(a("%i")) + set(a("%i"), a("%i")))), "0..10 filled");
  EXPECT_EQ(extentOf(loop("%i", "%n", set(a("(mul i32 %i 2:i32)")))), "0..19");
  EXPECT_EQ(extentOf(loop("%i", "%n", loop("%j", "(sub i32 %n 1:i32)", set(a(flat))))), "0..99");
  EXPECT_EQ(extentOf(loop("%i", "%n", when("(lt bool (index f64 %b %i) 0:f64)", set(a("%i"))))),
            "0..10");
}

TEST(Extents, AreUnknownWhereDataDecidesThem) {
  std::string loaded = "(cast i32 (index f64 %b 0:i32))";
  EXPECT_EQ(extentOf(set(a(loaded))), "unknown");
  EXPECT_EQ(extentOf(loop("%i", loaded, set(a("%i")))), "unknown");
  EXPECT_EQ(extentOf(loop("%i", "%n", when("(lt bool (mul i32 %i %i) %n)", set(a("%i"))))),
            "unknown");
  EXPECT_EQ(
      extentOf(loop("%i", "%n",
                    when(concat("(lt bool (cast u32 ", previous, ") 5:u32)"), set(a(previous))))),
      "unknown");
}

TEST(AuditLoops, WarnsOfRecurrences) {
  EXPECT_TRUE(isWarnedOf(set(a("%i"), a(previous))));
  EXPECT_TRUE(isWarnedOf(set(a("0:i32"), "(cast f64 %i)")));
  EXPECT_TRUE(isWarnedOf(set("%t", "(div f64 " + a("%i") + " %t)")));
}

TEST(AuditLoops, IsSilentWhereTheLoopMayBeIndependent) {
  EXPECT_FALSE(isWarnedOf(set(a("%i"), a("(add i32 %i 1000:i32)"))));
  EXPECT_FALSE(isWarnedOf(set(a("%i"), a("(add i32 %i %n)"))));
  EXPECT_FALSE(isWarnedOf(set(a("0:i32"), "1:f64")));
  EXPECT_FALSE(isWarnedOf(when("(lt bool (index f64 %b %i) 0:f64)", set(a("%i"), a(previous)))));
  EXPECT_FALSE(isWarnedOf("(atomic " + a("0:i32") + " (%old f64) (add f64 %old 1:f64))"));
}
