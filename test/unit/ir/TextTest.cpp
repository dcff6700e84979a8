#include "Helpers.h"

#include <gtest/gtest.h>

using namespace aclang;

namespace {

constexpr const char *firstVersion = R"((aclang-ir 1)
(struct @point 16 8 ("x" f64 0) ("tag" i8 8))
(global (%table i32[2] constant "" (aggregate i32[2] 1:i32 -2:i32)))
(file "a \"b\".c") #3:5 (function "twice" f64 {(%x f64)} {(return (mul f64 %x 2.5:f64))})
#9:1 (region "main_line9" {(%p @point*) (%n i32)} {
  (for (%i i32) 0:i32 %n 1 false {} {
    (call "twice" (member f64 0 (index @point %p %i)) {(cast f64 (index i32 %table 1:i64))})
    (if (lt bool %i 3:i32) {(continue)} {(print "%d" {%i})})})}))";

std::string errorFor(const std::string &text) {
  try {
    ir::parse(text);
  } catch (const ir::UserError &error) {
    return error.message;
  }
  return "accepted";
}

} // namespace

TEST(Text, ReadsVersionOneAndPrintsWhatItCanReadAgain) {
  ir::Module module = ir::parse(firstVersion);
  EXPECT_EQ(module.regions.at(0).location.str(), "a \"b\".c:9:1");
  EXPECT_EQ(module.regions.at(0).parameters.at(0)->type.element().record().fields.at(1).offset, 8U);
  std::string printed = ir::print(module);
  EXPECT_EQ(ir::print(ir::parse(printed)), printed);
}

TEST(Text, RefusesANewerVersion) {
  EXPECT_NE(errorFor("(aclang-ir 99)").find("version 99"), std::string::npos);
}

TEST(Text, RefusesATruncatedDefinition) {
  std::string whole = firstVersion;
  for (size_t length = whole.find("(region") + 1; length < whole.size(); ++length)
    EXPECT_NE(errorFor(whole.substr(0, length)), "accepted") << length;
}

TEST(Verify, RefusesMismatchedTypes) {
  EXPECT_THROW(test::parseRegion("(assign (index f64 %a 0:i64) 1:i32)"), ir::UserError);
}

TEST(Verify, RefusesAVariableOutOfScope) {
  EXPECT_THROW(test::parseRegion("(if 1:bool {(decl (%t i32) _)} {}) (assign %t %n)"),
               ir::UserError);
}

TEST(Verify, RefusesAJumpWithNoTarget) {
  EXPECT_THROW(test::parseRegion("(break)"), ir::UserError);
  EXPECT_THROW(test::parseRegion("(goto \"nowhere\")"), ir::UserError);
}
