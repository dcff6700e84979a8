#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Reductions.h"

#include <gtest/gtest.h>

#include <limits>

using namespace aclang::ir;

TEST(Build, FoldsInTheOperandsType) {
  Type u32 = Type::integer(32, false);
  EXPECT_EQ(constantOf(sub(integer(u32, 0), integer(u32, 1))), 0xffffffff);
  EXPECT_EQ(constantOf(lt(integer(Type::uint64(), -1), integer(Type::uint64(), 1))), 0);
  EXPECT_EQ(constantOf(cast(Type::integer(8, true), int64(200))), -56);
}

TEST(Build, LeavesDivisionByZeroToRunTime) { EXPECT_TRUE(div(int64(1), int64(0))->is(Op::Div)); }

TEST(Build, KeepsFloatingPointIdentities) {
  Expr x = use(makeVariable("x", Type::floating(64)));
  EXPECT_TRUE(add(x, real(x->type, 0))->is(Op::Add));
  EXPECT_TRUE(mul(x, real(x->type, 0))->is(Op::Mul));
}

TEST(Build, KeepsANarrowingCastInsideAWideningOne) {
  Expr x = use(makeVariable("x", Type::int64()));
  EXPECT_FALSE(same(toInt64(cast(Type::int32(), x)), x));
}

TEST(Build, JoinsPointerArithmeticWithSubscripts) {
  Expr p = use(makeVariable("p", Type::pointer(Type::int32())));
  EXPECT_TRUE(same(index(aclang::ir::advance(p, int64(2)), int64(3)), index(p, int64(5))));
}

TEST(Loops, CountsDownwardsWithAStride) {
  Type type = Type::int32();
  CountedLoop counted = countLoop(
      {makeVariable("i", type), integer(type, 10), integer(type, 1), int64(-3), false, true});
  EXPECT_EQ(constantOf(tripCount(counted.loop)), 4);
  EXPECT_EQ(constantOf(counted.finalValue), -2);
}

TEST(Loops, AnEmptyUnsignedRangeHasNoTrips) {
  Type type = Type::uint64();
  CountedLoop counted =
      countLoop({makeVariable("i", type), integer(type, -2), integer(type, 3), int64(2)});
  EXPECT_EQ(constantOf(tripCount(counted.loop)), 0);
}

TEST(Reductions, IdentitiesAreTheExtremesOfTheType) {
  EXPECT_EQ(constantOf(identity(Combine::Max, Type::integer(16, true))), -32768);
  EXPECT_EQ(constantOf(identity(Combine::Min, Type::byte())), 255);
  EXPECT_EQ(identity(Combine::Max, Type::floating(32))->real,
            -std::numeric_limits<double>::infinity());
}
