#pragma once

#include "image/Automatic.h"
#include "image/Checks.h"
#include "image/Layout.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

/// What an object file carries for the runtime: kernels, and a launch plan for each region.
///
/// Users keep their objects, so this only grows: add fields at the end of `fields()`, with a
/// default that means what older images meant, and add enumerators at the end. docs/formats.md has
/// the rest.
namespace aclang::image {

inline constexpr std::string_view imageMagic = "ACLIMG";
/// Raise this when an older runtime would misread a new image.
inline constexpr uint64_t version = 5;

enum class Format : uint8_t { Source, SpirV, Spir };
inline constexpr std::array<std::string_view, 3> formatNames = {"source", "spirv", "spir"};

/// Bit 0 is `verbose` and bit 1 is `profile`.
enum class LogMode : uint8_t { None, Verbose, Profile, All };
inline constexpr std::array<std::string_view, 4> logModeNames = {"none", "verbose", "profile",
                                                                 "all"};

/// Kernels that a driver builds together.
struct Program {
  /// By Format; empty where that form was left out.
  std::vector<std::string> code;
  bool needsDouble = false;
  bool needsWideAtomics = false;
  /// It holds a lock. Its SPIR has no fences, and so is right only on a CPU, whose atomics need
  /// none.
  bool needsFences = false;
  /// If not empty: a device that runs this program is likely to run the others of its family.
  std::string family;
  /// `digest` of its source, by which a prebuilt binary knows it. Older images have none.
  std::string id;
  auto fields() { return std::tie(code, needsDouble, needsWideAtomics, needsFences, family, id); }
};

/// The 32-bit word of the control block in which a kernel reports a failure.
inline constexpr uint64_t failureWord = 8;
/// From here, a word for each of a CPU driver's threads. These alone outlive a kernel.
inline constexpr uint64_t firstKeyWord = 32;
inline constexpr uint64_t mostHomes = 256;
/// From here, a counter for each thread's share of the tasks, two cache lines from the next.
inline constexpr uint64_t firstShareWord = firstKeyWord + mostHomes;
inline constexpr uint64_t wordsPerShare = 32;
inline constexpr uint64_t controlWords = firstShareWord + mostHomes * wordsPerShare;

/// A failed `assert` or the like. With no message, it is an `automatic::Ending`.
struct Failure {
  /// Not zero. A hash of the file's name, the line and the message, so equal in every image.
  uint64_t code = 0;
  std::string file;
  uint64_t line = 0;
  std::string message;
  auto fields() { return std::tie(code, file, line, message); }
};

inline constexpr uint64_t wordsPerPack = 16;

struct Kernel {
  std::string name;
  uint64_t program = 0;
  /// Its last argument is the device's control block: words that start as zero. It leaves them
  /// so, apart from the keys of the driver's threads.
  bool takesControl = false;
  /// It loads pointers from device memory.
  bool followsPointers = false;
  /// The messages with which it can fail. It then leaves the failure's code in the control block.
  std::vector<Failure> failures;
  /// Only the buffers are arguments of their own. The numbers and offsets follow them in
  /// `ulong16`s, a word for each.
  bool packsNumbers = false;
  /// It cannot tell how its work-items are grouped, so its groups may be split.
  bool ignoresGroups = false;
  auto fields() {
    return std::tie(name, program, takesControl, followsPointers, failures, packsNumbers,
                    ignoresGroups);
  }
};

/// A floating-point value travels as an unsigned integer of its size.
struct Scalar {
  uint64_t bytes = 8;
  bool isSigned = false;
  /// As a kernel argument, a pointer takes two places: a buffer, and a byte offset into it.
  bool isPointer = false;
  auto fields() { return std::tie(bytes, isSigned, isPointer); }
};

enum class Op : uint8_t {
  Constant, ///< `value`
  Slot,     ///< The slot numbered `value`. The region's arguments come first.
  Load,     ///< Waits for the device, and reads at operand 0.
  Convert,
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Shl,
  Shr,
  BitAnd,
  BitOr,
  BitXor,
  Min,
  Max,
  Eq,
  Lt,
  Select, ///< Evaluates only the chosen operand.
  SameAllocation,
  DeviceNumber,
  DeviceCount,
  ComputeUnits,
  VectorBytes,
  GrantedThreads, ///< Operand 0, or as many as a work-group can have, with a warning.
  Adjustable,     ///< Operand 0, unless a tuning file sets the plan's parameter number `value`.
  L1Bytes,
  L2Bytes,
  LocalBytes,
  Fits,    ///< Whether the device can run kernel number `value` in groups of operand 0.
  Watched, ///< The `checks::Field` numbered `value`, of the pointer that operand 0 is.
};

struct Value {
  Op op = Op::Constant;
  Scalar type;
  int64_t value = 0;
  std::vector<Value> operands;
  auto fields() { return std::tie(op, type, value, operands); }
};

enum class Action : uint8_t {
  Set,        ///< Slot `target` becomes value 0.
  Allocate,   ///< Slot `target` points to value 0 bytes of scratch memory.
  JumpUnless, ///< Goes to step `target` if value 0 is zero.
  Launch,     ///< Kernel `target`: the number of groups, their size, and then the arguments.
  BeginTrial, ///< From here on, overflow and bad loads are noted rather than fatal.
  EndTrial,   ///< Like JumpUnless, and also jumps if anything was noted.
};

struct Step {
  Action action = Action::Set;
  uint64_t target = 0;
  std::vector<Value> values;
  auto fields() { return std::tie(action, target, values); }
};

struct Plan {
  std::string deviceClass;
  uint64_t slots = 0;
  std::vector<Step> steps;
  /// The names by which a tuning file knows them.
  std::vector<std::string> adjustables;
  /// For -fauto-offload: what the optimiser has made of it, as `costmodel::packTraits` gives that.
  uint64_t traits = 0;
  std::vector<checks::Access> accesses;
  /// Its kernels check every access to the program's data.
  bool isChecked = false;
  auto fields() {
    return std::tie(deviceClass, slots, steps, adjustables, traits, accesses, isChecked);
  }
};

/// Bytes of a struct that a region may use.
struct MemberUse {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool writes = false;
  /// It stands for the whole struct, whose uses are not known.
  bool isWhole = false;
  auto fields() { return std::tie(offset, size, writes, isWhole); }
};

/// Pointers that a region may read from an object, and then follow or compare.
struct PointerUse {
  /// There are `count` of them, `stride` bytes apart. If `count` is zero, they go on both ways.
  int64_t offset = 0;
  uint64_t stride = 0;
  uint64_t count = 1;
  /// The member's name, if they are members.
  std::string name;
  bool isFollowed = false;
  /// The region may store their values where they outlive it.
  bool escapes = false;
  /// Those of the objects that they point to.
  std::vector<PointerUse> inner;
  auto fields() { return std::tie(offset, stride, count, name, isFollowed, escapes, inner); }
};

/// How the runtime works out an argument of -fauto-offload from the earlier ones, in which
/// pointers are the host's.
struct Source {
  Value value;
  /// `value` is only its address, inside what parameter number `base` points to.
  bool isLoaded = false;
  uint64_t base = 0;
  /// The region stores values of its type.
  bool mayBeStored = false;
  auto fields() { return std::tie(value, isLoaded, base, mayBeStored); }
};

struct Parameter {
  std::string name;
  Scalar type;
  /// Whether the region may read or write what a pointer points to.
  bool reads = false;
  bool writes = false;
  /// If set, the host does not pass this parameter: a pointer is the device's copy of this
  /// global, and an integer is the host's address of this symbol, or zero if it has none.
  std::string symbol;
  /// The size of what it points to, if that is a struct with pointers in it.
  uint64_t holderBytes = 0;
  /// Neither it nor what it points to decides how much work the region does.
  bool isInert = false;
  /// The unit of the object that knows `symbol`, if that is not the region's own object.
  std::string unit;
  /// The offsets of the pointers that closures inside what it points to have captured. Clang's host
  /// code asks only for an outermost closure's own to be translated.
  std::vector<uint64_t> nestedCaptures;
  /// For a pointer to a struct, in order. Empty for any other parameter.
  std::vector<MemberUse> members;
  /// For a pointer of OpenACC or -fauto-offload, if known: the offsets of the first byte that the
  /// region may touch through it, and of the byte past the last. They use only constants and the
  /// slots of integer arguments. If the second is not above the first, it touches nothing.
  std::vector<Value> extent;
  /// The region writes every byte of the extent, and reads none before it has written it.
  bool fillsExtent = false;
  std::vector<PointerUse> pointers;
  /// What it points to is a pointer, or has some.
  bool holdsPointers = false;
  /// At most one. The host then does not pass this parameter.
  std::vector<Source> source;
  /// For -fauto-offload: the size of the variable whose address this is, or zero.
  uint64_t variableBytes = 0;
  /// For -fauto-offload: the region compares it with another parameter.
  bool isCompared = false;
  /// For -fauto-offload, at most one: the region also fills its extent if this is not zero.
  std::vector<Value> fillsExtentIf;
  /// What a pointer points to, or the elements of that if it is an array.
  Element element = Element::Other;
  uint64_t elementBytes = 0;
  /// For -fauto-offload, if known: rows of the extent that the region writes before it reads them.
  /// The offset of the first and the bytes in each, which may be zero. Then a count and a stride
  /// for each dimension, innermost first.
  std::vector<Value> overwritten;
  /// Of what a pointer points to, among the region's.
  uint64_t layout = 0;
  /// If not empty, it stands for `members` when a lambda of the region has captured the struct.
  std::vector<MemberUse> membersIfCaptured;
  auto fields() {
    return std::tie(name, type, reads, writes, symbol, holderBytes, isInert, unit, nestedCaptures,
                    members, extent, fillsExtent, pointers, holdsPointers, source, variableBytes,
                    isCompared, fillsExtentIf, element, elementBytes, overwritten, layout,
                    membersIfCaptured);
  }
};

/// Estimates of a region's work, over its integer arguments.
struct Effort {
  /// Of its innermost loops.
  Value iterations;
  /// How many parallel loops the host would start, and how many kernels a device.
  Value forks;
  Value launches;
  /// The most iterations that one launch shares out.
  Value width;
  /// In the order of `costmodel::Quantity`.
  std::vector<Value> quantities;
  auto fields() { return std::tie(iterations, forks, launches, width, quantities); }
};

struct Region {
  std::string file;
  uint64_t line = 0;
  std::vector<Parameter> parameters;
  std::vector<Plan> plans;
  /// None of its kernels prints.
  bool isQuiet = false;
  /// If set, the region calls this function of another file, and has no plans until it is linked.
  std::string awaits;
  /// In an image that a link made: the number of the awaiting region that this one stands for.
  uint64_t number = 0;
  /// It is sequential code with no data clauses, and so may work on the host's own memory.
  bool isScop = false;
  Effort effort;
  /// For -fauto-offload: it follows or stores pointers that are no arguments.
  bool needsHostAddresses = false;
  /// For -foffload-check.
  std::vector<Layout> layouts;
  auto fields() {
    return std::tie(file, line, parameters, plans, isQuiet, awaits, number, isScop, effort,
                    needsHostAddresses, layouts);
  }
};

/// A unit from which a link took device code.
struct Origin {
  std::string unit;
  /// The program or library that held it.
  std::string binary;
  auto fields() { return std::tie(unit, binary); }
};

struct Image {
  std::vector<Program> programs;
  std::vector<Kernel> kernels;
  std::vector<Region> regions;
  LogMode defaultLog = LogMode::None;
  /// The file says `requires unified_shared_memory`: its kernels follow the host's own pointers.
  bool needsSharedMemory = false;
  /// The file says `requires unified_address`.
  bool needsUnifiedAddress = false;
  /// The id of the object's Unit, if it has one.
  std::string unit;
  /// If set, a link made this image, for the awaiting regions of the objects with that unit.
  std::string finishes;
  std::vector<Origin> origins;
  std::vector<automatic::Ending> endings;
  /// From -fauto-offload, whose regions keep out of the data table.
  bool isAutomatic = false;
  checks::Mode checks = checks::Mode::Off;
  auto fields() {
    return std::tie(programs, kernels, regions, defaultLog, needsSharedMemory, needsUnifiedAddress,
                    unit, finishes, origins, endings, isAutomatic, checks);
  }
};

std::string encode(Image image);

/// Throws std::runtime_error if the bytes are damaged or too new. Every number in the result that
/// refers to something is in range.
Image decode(std::string_view bytes);

} // namespace aclang::image
