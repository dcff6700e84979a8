#include "oclrt/report/Trace.h"

#include "oclrt/Ranks.h"

#include <nlohmann/json.hpp>

#include <unistd.h>

namespace aclang::oclrt {
namespace {

/// No viewer opens more.
constexpr size_t mostSpans = 1'000'000;
constexpr std::array kindNames = {"startup", "region", "transfer", "kernel", "fallback"};

} // namespace

void Trace::add(Span span) {
  if (!isWanted)
    return;
  thread_local const char thisThread = 0;
  span.track = span.track != nullptr ? span.track : &thisThread;
  std::scoped_lock lock(mutex);
  if (spans.size() < mostSpans)
    spans.push_back(std::move(span));
  else if (leftOut++ == 0)
    say(concat("aclang: warning: the trace is full, and has only the first ", mostSpans,
               " events"));
}

std::string Trace::json() const {
  using Json = nlohmann::ordered_json;
  std::string text;
  auto write = [&](Json event) {
    event["pid"] = getpid();
    text +=
        (text.empty() ? "" : ",\n") + event.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  write({{"name", "process_name"},
         {"ph", "M"},
         {"args", {{"name", worldRank() ? concat("rank ", *worldRank()) : "aclang"}}}});
  std::scoped_lock lock(mutex);
  std::map<const void *, size_t> tracks;
  for (const Span &span : spans) {
    auto [track, isNew] = tracks.try_emplace(span.track, tracks.size() + 1);
    if (isNew)
      write({{"name", "thread_name"},
             {"ph", "M"},
             {"tid", track->second},
             {"args", {{"name", span.kind == Kind::Kernel ? "device queue" : "host thread"}}}});
    Json arguments = Json::object();
    if (!span.site.empty())
      arguments["line"] = span.site;
    if (span.kind == Kind::Transfer)
      arguments["bytes"] = span.bytes;
    constexpr double microseconds = 1e6;
    write({{"name", span.name},
           {"cat", kindNames[static_cast<size_t>(span.kind)]},
           {"ph", "X"},
           {"ts", span.start * microseconds},
           {"dur", span.seconds * microseconds},
           {"tid", track->second},
           {"args", arguments}});
  }
  return concat("{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n", text, "\n]}\n");
}

} // namespace aclang::oclrt
