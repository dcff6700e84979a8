#include "image/Image.h"
#include "image/Unit.h"

#include <gtest/gtest.h>

using namespace aclang::image;

namespace {

Image sample() {
  Value minusOne{Op::Constant, {8, true}, -1};
  Plan plan{"cpu", 1, {{Action::Launch, 0, {minusOne, minusOne, {Op::Slot, {4, true}, 0}}}}};
  return {{{{"kernel void k(int n) {}", "", ""}, true}},
          {{"k", 0, true}},
          {{"a.c", 300, {{"n", {4, true}}}, {plan}}},
          LogMode::Profile};
}

} // namespace

TEST(Image, SurvivesARoundTrip) {
  Image image = decode(encode(sample()));
  EXPECT_EQ(image.regions.at(0).line, 300U);
  EXPECT_EQ(image.regions.at(0).plans.at(0).steps.at(0).values.at(0).value, -1);
  EXPECT_EQ(encode(image), encode(sample()));
}

TEST(Image, FieldsThatAnOlderImageLacksKeepTheirDefaults) {
  using namespace std::string_view_literals;
  Image image = decode("ACLIMG\x01\x01\x00"sv);
  EXPECT_TRUE(image.regions.empty());
  EXPECT_EQ(image.defaultLog, LogMode::None);
}

TEST(Image, RefusesANewerVersionByNumber) {
  std::string bytes = encode(sample());
  bytes[6] = 99;
  try {
    decode(bytes);
    FAIL();
  } catch (const std::runtime_error &error) {
    EXPECT_NE(std::string(error.what()).find("format 99"), std::string::npos);
  }
}

TEST(Image, RefusesEveryTruncation) {
  std::string bytes = encode(sample());
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THROW(decode(bytes.substr(0, length)), std::runtime_error) << length;
}

TEST(Image, RefusesANumberOutOfRange) {
  Image image = sample();
  image.regions[0].plans[0].steps[0].target = 1;
  EXPECT_THROW(decode(encode(image)), std::runtime_error);
}

TEST(Image, RefusesALayoutThatHoldsItselfOrOverflows) {
  auto withMember = [](Layout::Member member) {
    Image image = sample();
    image.regions[0].layouts = {{8}, {4, Element::Float}, {8, Element::Other, {std::move(member)}}};
    return encode(image);
  };
  EXPECT_EQ(decode(withMember({"x", 0, 2, 1})).regions.at(0).layouts.size(), 3U);
  EXPECT_THROW(decode(withMember({"x", 4, 2, 1})), std::runtime_error);
  EXPECT_THROW(decode(withMember({"x", 0, 1, 2})), std::runtime_error);
}

TEST(Unit, SeveralAreReadAcrossPadding) {
  std::string gap(3, '\0');
  std::vector<Unit> units =
      decodeUnits(encode(Unit{.id = "a"}) + gap + encode(Unit{.id = "b"}) + gap);
  ASSERT_EQ(units.size(), 2U);
  EXPECT_EQ(units[1].id, "b");
}

TEST(Unit, RefusesANewerVersionAndEveryTruncation) {
  std::string bytes = encode(Unit{.id = "a"});
  for (size_t length = 1; length < bytes.size(); ++length)
    EXPECT_THROW(decodeUnits(bytes.substr(0, length)), std::runtime_error) << length;
  ++bytes[7];
  EXPECT_THROW(decodeUnits(bytes), std::runtime_error);
}
