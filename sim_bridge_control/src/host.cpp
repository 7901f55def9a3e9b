#include "sim_bridge_control/host.h"

#include <atomic>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "hardware_interface/introspection.hpp"
#include "rclcpp/contexts/default_context.hpp"
#include "rcpputils/scope_exit.hpp"
#include "rcutils/logging.h"

#include "delivery.hpp"
#include "executor.hpp"
#include "manager.hpp"
#include "sim_system.hpp"

namespace sim_bridge_control {
namespace {

// Stock action servers report an aborted goal from a wall timer, by default every 50 ms.
constexpr std::chrono::milliseconds kGoalReportTime{100};

// Every manager's constructor and destructor change ros2_control's process-wide introspection
// registries, which its other methods read. The first two hold this alone, the others share it.
std::shared_mutex process_mutex;

thread_local std::string last_error;

// Keeps rclcpp's default context, which controllers always use, valid while any host exists.
class ContextLease {
 public:
  ContextLease() {
    if (count_ == 0 && !context()->is_valid()) {
      context()->init(0, nullptr, rclcpp::InitOptions().auto_initialize_logging(false));
      owned_ = true;
    }
    ++count_;
  }
  ContextLease(const ContextLease&) = delete;
  ~ContextLease() {
    if (--count_ == 0 && std::exchange(owned_, false)) {
      context()->shutdown("the last controller manager is gone");
    }
  }

 private:
  static rclcpp::Context::SharedPtr context() {
    return rclcpp::contexts::get_global_default_context();
  }

  static inline int count_ = 0;
  static inline bool owned_ = false;
};

// Collects the errors that this thread logs, which still reach the log. ros2_control tells nowhere
// else why hardware did not load. At most one exists at a time.
class LoggedErrors {
 public:
  LoggedErrors() {
    RCUTILS_LOGGING_AUTOINIT;
    next_ = rcutils_logging_get_output_handler();
    current_ = this;
    rcutils_logging_set_output_handler(&handle);
  }
  LoggedErrors(const LoggedErrors&) = delete;
  ~LoggedErrors() {
    rcutils_logging_set_output_handler(next_);
    current_ = nullptr;
  }

  const std::string& text() const { return text_; }

 private:
  static void handle(const rcutils_log_location_t* location, int severity, const char* name,
                     rcutils_time_point_value_t stamp, const char* format, va_list* arguments) {
    if (current_ != nullptr && severity >= RCUTILS_LOG_SEVERITY_ERROR) {
      char line[2048];
      va_list copy;
      va_copy(copy, *arguments);
      std::vsnprintf(line, sizeof line, format, copy);
      va_end(copy);
      current_->text_.append("\n").append(line);
    }
    next_.load()(location, severity, name, stamp, format, arguments);
  }

  static inline std::atomic<rcutils_logging_output_handler_t> next_;
  static inline thread_local LoggedErrors* current_ = nullptr;
  std::string text_;
};

void check_time(int64_t time_ns) {
  if (time_ns < 0) {
    throw std::invalid_argument("the time is negative");
  }
}

// The constructor and the destructor need process_mutex held alone, and the executor stopped.
class Host {
 public:
  Host(const std::string& urdf, const std::string& node_namespace,
       const std::vector<std::string>& arguments, Arrays arrays, int64_t time_ns)
      : exchange_(std::move(arrays)) {
    check_time(time_ns);
    const Exchange::Scope scope(exchange_);
    const LoggedErrors logged;
    // It would warn of every value that finds no introspection registry.
    rclcpp::get_logger("pal_statistics").set_level(rclcpp::Logger::Level::Error);
    try {
      manager_ = std::make_shared<Manager>(executor_, urdf, node_namespace, arguments);
    } catch (const std::exception& error) {
      throw std::runtime_error(error.what() + logged.text());
    }
    // The registries have no place for a second manager. Subscriber or not, each copies all its
    // values in every cycle and has a thread that polls at 2 kHz.
    CLEAR_ALL_ROS2_CONTROL_INTROSPECTION_REGISTRIES();
    if (!manager_->hardware_is_ready()) {
      manager_->shut_down();
      throw std::runtime_error("the description's ros2_control hardware did not start" +
                               logged.text());
    }
    manager_->set_time(time_ns);
    exchange_.read_states();
    executor_->add_node(manager_);
    executor_->delegate(manager_->service_group(), [this](rclcpp::ServiceBase& service) {
      const Turn turn(*this);
      exchange_.claims_changed();
      manager_->serve(service);
    });
    executor_->start();
  }

  int update_rate() const { return static_cast<int>(manager_->get_update_rate()); }

  std::optional<std::string> update(int64_t time_ns, int64_t period_ns) {
    const Turn turn(*this);
    if (period_ns <= 0) {
      throw std::invalid_argument("the period is not positive");
    }
    if (time_ns < manager_->time_ns()) {
      throw std::invalid_argument("the time went back without a restart");
    }
    manager_->set_time(time_ns);
    exchange_.read_states();
    auto failure = time_ns == 0 ? std::nullopt : manager_->cycle(period_ns);
    write_commands();
    return failure;
  }

  void idle() {
    const Turn turn(*this);
    exchange_.read_states();
    write_commands();
  }

  void restart(int64_t time_ns) {
    check_time(time_ns);
    executor_->stop();
    const auto resume = rcpputils::make_scope_exit([this] {
      idle();
      executor_->start();
    });
    const bool goes_back = time_ns < manager_->time_ns();
    const std::vector<std::string> active = manager_->active_controllers();
    {
      const Turn turn(*this);
      manager_->set_time(time_ns);
      exchange_.read_states();
      manager_->switch_now({}, active);
    }
    if (goes_back && !active.empty()) {
      executor_->start();
      std::this_thread::sleep_for(kGoalReportTime);
      executor_->stop();
    }
    const Turn turn(*this);
    if (goes_back) {
      manager_->reload_controllers();
    }
    manager_->switch_now(active, {});
  }

  void divert(const std::string& topic) { executor_->drop(topic); }

  void deliver(const std::string& topic, std::string_view bytes) {
    const auto lock = executor_->between_callbacks();
    for (const auto& controller : manager_->get_loaded_controllers()) {
      deliver_to(*controller.c->get_node(), topic, bytes);
    }
  }

  void stop_callbacks() { executor_->stop(); }
  void shut_down() { manager_->shut_down(); }

 private:
  // The right to use the manager and the exchange.
  struct Turn {
    explicit Turn(Host& host) : process(process_mutex), own(host.mutex_) {}
    std::shared_lock<std::shared_mutex> process;
    std::lock_guard<std::mutex> own;
  };

  void write_commands() {
    exchange_.write_commands(
        [this](const std::string& name) { return manager_->is_claimed(name); });
  }

  ContextLease context_;
  std::mutex mutex_;
  Exchange exchange_;
  std::shared_ptr<Executor> executor_ = std::make_shared<Executor>();
  std::shared_ptr<Manager> manager_;
};

// Returns what `action` returns, or `failure` with the cause in last_error.
template <typename Result, typename Action>
Result guarded(Result failure, Action action) noexcept {
  try {
    return action();
  } catch (const std::exception& error) {
    last_error = error.what();
  } catch (...) {
    last_error = "unknown exception";
  }
  return failure;
}

template <typename T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) {
    throw std::invalid_argument(std::string(name) + " is NULL");
  }
  return pointer;
}

std::vector<std::string> strings(int count, const char** items, const char* name) {
  std::vector<std::string> result;
  for (int i = 0; i < count; ++i) {
    result.emplace_back(not_null(not_null(items, name)[i], name));
  }
  return result;
}

Host& host_of(void* host) { return *static_cast<Host*>(not_null(host, "host")); }

}  // namespace
}  // namespace sim_bridge_control

using namespace sim_bridge_control;

void* sim_bridge_host_create(const char* urdf, const char* node_namespace, int argc,
                             const char** argv, int n_states, const char** state_names,
                             const double* states, int n_commands, const char** command_names,
                             double* commands, uint8_t* claimed, int64_t time_ns) {
  return guarded<void*>(nullptr, [&] {
    if (*not_null(urdf, "urdf") == '\0') {
      throw std::invalid_argument("the description is empty");
    }
    Arrays arrays{strings(n_states, state_names, "state_names"),
                  n_states > 0 ? not_null(states, "states") : nullptr,
                  strings(n_commands, command_names, "command_names"),
                  n_commands > 0 ? not_null(commands, "commands") : nullptr,
                  n_commands > 0 ? not_null(claimed, "claimed") : nullptr};
    const std::unique_lock lock(process_mutex);
    return new Host(urdf, not_null(node_namespace, "node_namespace"), strings(argc, argv, "argv"),
                    std::move(arrays), time_ns);
  });
}

const char* sim_bridge_host_error(void) { return last_error.c_str(); }

int sim_bridge_host_update_rate(void* host) {
  return guarded(-1, [&] { return host_of(host).update_rate(); });
}

int sim_bridge_host_update(void* host, int64_t time_ns, int64_t period_ns) {
  return guarded(-1, [&] {
    if (const auto failure = host_of(host).update(time_ns, period_ns)) {
      last_error = *failure;
      return 1;
    }
    return 0;
  });
}

int sim_bridge_host_idle(void* host) {
  return guarded(-1, [&] {
    host_of(host).idle();
    return 0;
  });
}

int sim_bridge_host_restart(void* host, int64_t time_ns) {
  return guarded(-1, [&] {
    host_of(host).restart(time_ns);
    return 0;
  });
}

int sim_bridge_host_divert(void* host, const char* topic) {
  return guarded(-1, [&] {
    host_of(host).divert(not_null(topic, "topic"));
    return 0;
  });
}

int sim_bridge_host_deliver(void* host, const char* topic, const char* message, int64_t size) {
  return guarded(-1, [&] {
    if (size <= 0) {
      throw std::invalid_argument("the message is empty");
    }
    host_of(host).deliver(not_null(topic, "topic"),
                          {not_null(message, "message"), static_cast<size_t>(size)});
    return 0;
  });
}

void sim_bridge_host_destroy(void* host) {
  if (host == nullptr) {
    return;
  }
  guarded(-1, [&] {
    // A service that is waiting for process_mutex has to finish before this thread takes it.
    host_of(host).stop_callbacks();
    const std::unique_lock lock(process_mutex);
    const std::unique_ptr<Host> owner(&host_of(host));
    owner->shut_down();
    return 0;
  });
}
