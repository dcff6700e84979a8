#include "codegen/Steering.h"
#include "../ir/Helpers.h"

#include <gtest/gtest.h>

using namespace aclang;

namespace {

std::string steeringParameters(const std::string &body) {
  ir::Region region = test::parseRegion(body);
  std::set<ir::Var> steering = codegen::findSteeringVariables(region.body);
  std::string names;
  for (const ir::Var &parameter : region.parameters)
    names += steering.contains(parameter) ? parameter->name : "";
  return names;
}

} // namespace

TEST(Steering, ABoundSteersAndDataDoesNot) {
  EXPECT_EQ(
      steeringParameters(test::parallelLoop("(assign (index f64 %a 0:i32) (index f64 %b 0:i32))")),
      "n");
  EXPECT_EQ(steeringParameters("(assign (index f64 %a 0:i32) (cast f64 %n))"), "");
}

TEST(Steering, FollowsValuesThroughVariablesAndMemory) {
  EXPECT_EQ(steeringParameters("(decl (%t f64) (cast f64 %n)) (assign (index f64 %a 0:i32) %t)"
                               "(while (lt bool (index f64 %a 0:i32) 1:f64) {} {})"),
            "an");
}
