#ifndef SIM_BRIDGE_CONTROL__EXECUTOR_HPP_
#define SIM_BRIDGE_CONTROL__EXECUTOR_HPP_

#include <exception>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "rclcpp/executors/single_threaded_executor.hpp"
#include "rclcpp/logging.hpp"

namespace sim_bridge_control {

// Runs one host's callbacks on one thread, so that no controller is unloaded or switched in the
// middle of its own callback. It can be stopped and started again.
class Executor : public rclcpp::executors::SingleThreadedExecutor {
 public:
  using Serve = std::function<void(rclcpp::ServiceBase&)>;

  ~Executor() override { stop(); }

  // Leaves the services of `group` to `serve`, which must take the request and answer it.
  void delegate(rclcpp::CallbackGroup::WeakPtr group, Serve serve) {
    group_ = std::move(group);
    serve_ = std::move(serve);
  }

  // Messages that arrive on this topic are dropped from now on.
  void drop(const std::string& topic) {
    const auto lock = between_callbacks();
    dropped_.insert(topic);
  }

  // No callback runs while the result exists.
  std::unique_lock<std::mutex> between_callbacks() { return std::unique_lock(busy_); }

  void start() {
    spinning = true;
    thread_ = std::thread([this] { run(); });
  }

  // Returns once the callback in progress has.
  void stop() {
    if (thread_.joinable()) {
      cancel();
      thread_.join();
    }
  }

 private:
  void run() {
    while (spinning && context_->is_valid()) {
      try {
        run_one();
      } catch (const std::exception& error) {
        RCLCPP_ERROR(rclcpp::get_logger("sim_bridge_control"), "A callback failed: %s",
                     error.what());
      } catch (...) {
        RCLCPP_ERROR(rclcpp::get_logger("sim_bridge_control"), "A callback failed");
      }
    }
    wait_result_.reset();
  }

  void run_one() {
    rclcpp::AnyExecutable work;
    if (!get_next_executable(work)) {
      return;
    }
    const auto lock = between_callbacks();
    if (work.subscription && dropped_.count(work.subscription->get_topic_name()) != 0) {
      rclcpp::SerializedMessage message;
      rclcpp::MessageInfo info;
      work.subscription->take_serialized(message, info);
    } else if (work.service && work.callback_group == group_.lock()) {
      // The rest of what is ready may belong to a controller that this service unloads.
      wait_result_.reset();
      serve_(*work.service);
    } else {
      execute_any_executable(work);
    }
  }

  rclcpp::CallbackGroup::WeakPtr group_;
  Serve serve_;
  std::mutex busy_;
  std::set<std::string> dropped_;
  std::thread thread_;
};

}  // namespace sim_bridge_control

#endif  // SIM_BRIDGE_CONTROL__EXECUTOR_HPP_
