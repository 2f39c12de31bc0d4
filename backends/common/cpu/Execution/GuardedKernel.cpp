#include "backends/common/cpu/Execution/GuardedKernel.h"

#include "backends/common/cpu/Options.h"

#include <list>
#include <mutex>
#include <thread>

using namespace llvm;

namespace tilewright {
namespace {

/// The runners that this process used last, over all of its kernels.
class IdleSessions {
public:
  struct Key {
    const GuardedKernel *kernel;
    std::string machine;
    /// A runner dies with the thread that started it.
    std::thread::id thread = std::this_thread::get_id();

    bool operator==(const Key &) const = default;
  };

  /// Never destroyed, since a kernel may outlive this library's statics.
  static IdleSessions &get() {
    static auto *const instance = new IdleSessions;
    return *instance;
  }

  std::unique_ptr<RunnerSession> take(const Key &key) {
    std::scoped_lock lock(mutex);
    sessions.remove_if(
        [](const Entry &entry) { return !entry.second->isUsable(); });
    auto found = std::ranges::find(sessions, key, &Entry::first);
    if (found == sessions.end())
      return nullptr;
    std::unique_ptr<RunnerSession> session = std::move(found->second);
    sessions.erase(found);
    return session;
  }

  void put(Key key, std::unique_ptr<RunnerSession> session) {
    constexpr size_t kMaxIdle = 16;
    std::scoped_lock lock(mutex);
    sessions.emplace_front(std::move(key), std::move(session));
    if (sessions.size() > kMaxIdle)
      sessions.pop_back();
  }

  void remove(const GuardedKernel *kernel) {
    std::scoped_lock lock(mutex);
    sessions.remove_if(
        [&](const Entry &entry) { return entry.first.kernel == kernel; });
  }

private:
  using Entry = std::pair<Key, std::unique_ptr<RunnerSession>>;

  std::mutex mutex;
  std::list<Entry> sessions;
};

} // namespace

GuardedKernel::~GuardedKernel() { IdleSessions::get().remove(this); }

Expected<RunReport> GuardedKernel::launch(const Launch &launch,
                                          const RunOptions &options) const {
  IdleSessions::Key key = {this, describeMachine(options)};
  auto run = [&]() -> Error {
    std::unique_ptr<RunnerSession> session = IdleSessions::get().take(key);
    if (!session) {
      Expected<RunnerCommand> command = getCommand(options);
      if (!command)
        return command.takeError();
      if (Error error =
              RunnerSession::start(std::move(*command)).moveInto(session))
        return error;
    }
    if (Error error = session->run(launch, options.values.get(kThreads)))
      return error;
    IdleSessions::get().put(key, std::move(session));
    return Error::success();
  };
  if (Error error = retryWhileAddressIsTaken(run))
    return error;
  return RunReport{key.machine};
}

} // namespace tilewright
