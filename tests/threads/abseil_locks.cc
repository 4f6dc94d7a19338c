// The distribution's Abseil is not instrumented, so ThreadSanitizer cannot see what its locks
// order. These definitions stand in front of the library's: each calls the real one, and tells the
// sanitizer.
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

namespace {

// The library's function with the same name as the caller.
template <typename Function>
[[gnu::noinline]] Function* Real() {
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

}  // namespace

void absl::Mutex::Lock() {
  static auto* const real = Real<void(Mutex*)>();
  real(this);
  __tsan_acquire(this);
}

void absl::Mutex::Unlock() {
  static auto* const real = Real<void(Mutex*)>();
  __tsan_release(this);
  real(this);
}

void absl::Mutex::ReaderLock() {
  static auto* const real = Real<void(Mutex*)>();
  real(this);
  __tsan_acquire(this);
}

void absl::Mutex::ReaderUnlock() {
  static auto* const real = Real<void(Mutex*)>();
  __tsan_release(this);
  real(this);
}

void absl::Notification::Notify() {
  static auto* const real = Real<void(Notification*)>();
  __tsan_release(this);
  real(this);
}

void absl::Notification::WaitForNotification() const {
  static auto* const real = Real<void(const Notification*)>();
  real(this);
  __tsan_acquire(const_cast<Notification*>(this));
}

bool absl::Notification::WaitForNotificationWithTimeout(Duration timeout) const {
  static auto* const real = Real<bool(const Notification*, Duration)>();
  const bool notified = real(this, timeout);
  if (notified) __tsan_acquire(const_cast<Notification*>(this));
  return notified;
}
