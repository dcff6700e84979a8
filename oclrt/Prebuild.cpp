#include "oclrt/Prebuild.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

namespace aclang::oclrt {
namespace {

/// The helper stands beside this library.
std::string helperPath() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void *>(&startPrebuilding), &library) == 0)
    return "";
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored).replace_filename("aclang-prebuild");
}

bool sendAll(int socket, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t sent = send(socket, static_cast<const char *>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      return false;
    done += std::max<ssize_t>(sent, 0);
  }
  return true;
}

bool sendNumber(int socket, uint64_t number) { return sendAll(socket, &number, sizeof number); }

bool sendText(int socket, const std::string &text) {
  return sendNumber(socket, text.size()) && sendAll(socket, text.data(), text.size());
}

void receiveAll(void *bytes, size_t size) {
  if (size > 0 && recv(STDIN_FILENO, bytes, size, MSG_WAITALL) != static_cast<ssize_t>(size))
    std::_Exit(1);
}

uint64_t receiveNumber() {
  uint64_t number = 0;
  receiveAll(&number, sizeof number);
  return number;
}

std::string receiveText() {
  std::string text(receiveNumber(), '\0');
  receiveAll(text.data(), text.size());
  return text;
}

} // namespace

bool startPrebuilding(const PrebuildRequest &request) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return false;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  std::string path = helperPath();
  std::array<char *, 2> arguments = {path.data(), nullptr};
  pid_t child = 0;
  bool hasStarted =
      posix_spawn(&child, path.c_str(), &files, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (hasStarted)
    waitpid(child, nullptr, 0);

  bool isSent = hasStarted && sendText(ends[0], request.device) &&
                sendNumber(ends[0], static_cast<uint64_t>(request.format)) &&
                sendNumber(ends[0], request.programs.size());
  for (const std::string &program : request.programs)
    isSent = isSent && sendText(ends[0], program);
  // Otherwise it stays open: its closing tells the helper that this process has ended.
  if (!isSent)
    close(ends[0]);
  return isSent;
}

PrebuildRequest receivePrebuildRequest() {
  // The program must not be left with a child that it knows nothing of, or with its files held
  // open.
  if (fork() != 0)
    std::_Exit(0);
  closefrom(STDERR_FILENO + 1);
  unsetenv("ACLANG_PROFILE");
  unsetenv("ACLANG_TRACE");

  PrebuildRequest request{receiveText(), static_cast<image::Format>(receiveNumber())};
  request.programs.resize(receiveNumber());
  for (std::string &program : request.programs)
    program = receiveText();
  constexpr int lowest = 19;
  setpriority(PRIO_PROCESS, 0, lowest);
  std::thread(receiveNumber).detach();
  return request;
}

} // namespace aclang::oclrt
