#include "../ir/Helpers.h"
#include "ir/Build.h"
#include "polyhedral/schedule/Group.h"
#include "polyhedral/schedule/Part.h"

#include <gtest/gtest.h>

using namespace aclang;
using namespace aclang::polyhedral;

namespace {

/// A parallel loop of `%i` around a loop of `%j`, both over [0, n).
Scop nestOf(const std::string &body) {
  ir::Region region =
      test::parseRegion(test::parallelLoop("(for (%j i32) 0:i32 %n 1 false {} {" + body + "})"));
  return extractScop(prepareNests({region.body.front()}));
}

std::string element(const std::string &array, const std::string &row, const std::string &column) {
  return "(index f64 " + array + " (add i32 (mul i32 " + row + " %n) " + column + "))";
}

size_t axesOf(const Scop &scop) {
  IslContext context;
  Part part(context, withSubscripts(scop, recoverShapes(scop, true)));
  return groupTogether(part.model, {0}).axes.size();
}

} // namespace

TEST(Polynomial, MultipliesOutAndCancels) {
  Polynomial x = Polynomial::of(0);
  EXPECT_EQ((x + 1) * (x - 1), x * x - 1);
  EXPECT_EQ((x * Polynomial::of(1) * 3 + x + 7).coefficientOf(0), Polynomial::of(1) * 3 + 1);
}

TEST(Polynomial, RefusesToOverflow) {
  EXPECT_THROW(Polynomial(int64_t{1} << 40) * (int64_t{1} << 40), NotModelled);
}

TEST(PolynomialReader, AssumesNothingOfSignedArithmeticButDoesOfUnsigned) {
  for (bool isSigned : {true, false}) {
    Atoms atoms;
    PolynomialReader reader(atoms);
    reader.value(ir::plus(ir::use(ir::makeVariable("i", ir::Type::integer(32, isSigned))), 1));
    EXPECT_EQ(reader.assumptions.empty(), isSigned);
  }
}

TEST(Subscripts, RecoversTwoFromAFlatIndex) {
  Scop scop =
      nestOf("(assign " + element("%a", "(add i32 %i 1:i32)", "(sub i32 %j 1:i32)") + " 0:f64)");
  std::vector<Polynomial> subscripts = recoverShapes(scop, true).at(0).subscripts.at(0).second;
  EXPECT_EQ(subscripts, (std::vector{Polynomial::of(scop.loops[0].atom) + 1,
                                     Polynomial::of(scop.loops[1].atom) - 1}));
}

TEST(Subscripts, KeepsAMirroredColumnInItsRow) {
  Scop scop =
      nestOf("(assign " + element("%a", "%i", "(sub i32 (sub i32 %n 1:i32) %j)") + " 0:f64)");
  EXPECT_EQ(recoverShapes(scop, true).at(0).subscripts.at(0).second.at(0),
            Polynomial::of(scop.loops[0].atom));
}

TEST(Subscripts, RefusesAScatter) {
  EXPECT_THROW(
      recoverShapes(nestOf("(assign (index f64 %a (cast i32 (index f64 %b %j))) 0:f64)"), true),
      NotModelled);
}

TEST(Axes, FollowTheDependences) {
  auto copyFrom = [](const std::string &source) {
    return axesOf(nestOf("(assign " + element("%a", "%i", "%j") + source + ")"));
  };
  EXPECT_EQ(copyFrom(element("%b", "%j", "%i")), 2U);
  EXPECT_EQ(copyFrom(element("%a", "%i", "(sub i32 %j 1:i32)")), 1U);
  EXPECT_EQ(copyFrom(element("%a", "%j", "%i")), 0U);
}
