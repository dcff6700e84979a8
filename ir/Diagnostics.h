#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace aclang {

template <class... Parts> std::string concat(const Parts &...parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

namespace ir {

struct Location {
  std::shared_ptr<const std::string> file;
  unsigned line = 0;
  unsigned column = 0;

  explicit operator bool() const { return file != nullptr; }
  std::string str() const;
};

/// A fault in the user's program, or something in it that no device can do.
struct UserError : std::exception {
  struct Note {
    Location location;
    std::string message;
  };

  UserError(Location location, std::string message)
      : location(std::move(location)), message(std::move(message)) {}
  const char *what() const noexcept override { return message.c_str(); }

  Location location;
  std::string message;
  std::vector<Note> notes;
};

/// Throws std::logic_error: a broken invariant is the compiler's fault, not the user's.
[[noreturn]] void internalError(std::string_view what);

inline void expect(bool holds, std::string_view what) {
  if (!holds)
    internalError(what);
}

/// Prints messages about the user's program, each once.
class Diagnostics {
public:
  struct Shown {
    bool done = false;
    bool missed = false;
    bool warnings = true;
  };

  Diagnostics(std::ostream &out, Shown remarks) : out(out), remarks(remarks) {}

  void error(const UserError &error);
  void warning(const Location &location, std::string_view message);
  /// A remark on what was done.
  void done(const Location &location, std::string_view message);
  /// A remark on what stood in the way.
  void missed(const Location &location, std::string_view message);
  bool hasErrors() const { return failed; }

private:
  void print(const std::string &text);

  std::ostream &out;
  Shown remarks;
  std::set<std::string> printed;
  bool failed = false;
};

} // namespace ir
} // namespace aclang
