#include "driver/host_compiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

#include "driver/embedded_text.h"
#include "driver/pose.h"
#include "sha256.h"

SIMULATOR_EMBED_TEXT(kernel_interface, SIMULATOR_FOLDER "/kernel/interface.h");
SIMULATOR_EMBED_TEXT(kernel_language, SIMULATOR_FOLDER "/kernel/language.h");

namespace simulator {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kCacheBytes = 256 << 20;

// The sanitizers' hooks are ours: they call the driver on each access, and need no run-time library.
constexpr const char* kCommand = HOST_COMPILER
    " -std=c++17 -O1 -w -pipe -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-exceptions -fno-plt"
    " -fno-threadsafe-statics -fno-gnu-unique -fno-asynchronous-unwind-tables -fvisibility=hidden"
    " -fsanitize=kernel-address,alignment --param=asan-instrumentation-with-call-threshold=0"
    " --param=asan-stack=0 --param=asan-globals=0 -fPIC -shared -nostdlib -s";

fs::path OwnFile() {
  Dl_info info;
  dladdr(reinterpret_cast<void*>(&OwnFile), &info);
  return info.dli_fname;
}

class TemporaryFile {
 public:
  TemporaryFile(const char* extension, const std::string& content) {
    static std::atomic<int> count = 0;
    path_ = OwnFile().parent_path() / (std::to_string(getpid()) + '-' + std::to_string(++count) + extension);
    std::ofstream(path_, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

bool Run(std::vector<std::string> words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // Node's standard streams close on exec, and without them the compiler's pipes would take their numbers.
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
  pid_t child;
  const int failure = posix_spawn(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (failure != 0) return false;
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

tenspool::gpu::DiskCache& CompileCache() {
  static auto* const cache = new tenspool::gpu::DiskCache(OwnFile().parent_path() / "cache", kCacheBytes);
  return *cache;
}

std::string CompileForHost(const std::string& source) {
  const std::string unit = kernel_interface + (kernel_language + source) + "\nSIMULATOR_EXPORT_KERNEL\n";
  const std::string key = tenspool::gpu::Sha256(kCommand + unit);
  if (std::optional<std::string> code = CompileCache().Read(key)) return *code;

  const TemporaryFile input(".cc", unit), output(".out", "");
  std::istringstream command(kCommand);
  std::vector<std::string> words(std::istream_iterator<std::string>(command), {});
  words.insert(words.end(), {input.path(), OwnFile(), "-o", output.path()});
  if (!Run(words)) Misuse("the host compiler refused this kernel:\n" + source);
  std::ifstream compiled(output.path(), std::ios::binary);
  const std::string code(std::istreambuf_iterator<char>(compiled), {});
  CompileCache().Write(key, code);
  return code;
}

void* OpenHostCode(const std::string& code) {
  const TemporaryFile file(".out", code);
  void* library = dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) Misuse(dlerror());
  return library;
}

}  // namespace simulator
