#ifndef SIM_BRIDGE_CONTROL__MANAGER_HPP_
#define SIM_BRIDGE_CONTROL__MANAGER_HPP_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller_manager/controller_manager.hpp"

namespace sim_bridge_control {

// The stock controller manager, on its caller's time. The caller runs one method at a time.
class Manager : public controller_manager::ControllerManager {
 public:
  Manager(std::shared_ptr<rclcpp::Executor> executor, const std::string& urdf,
          const std::string& node_namespace, const std::vector<std::string>& arguments);

  // Whether every block loaded and reached the state that the parameters ask for.
  bool hardware_is_ready();
  // Whether a controller holds the interface, and its block is active.
  bool is_claimed(const std::string& command_interface) const;
  // The group of the services that load, switch and list controllers.
  rclcpp::CallbackGroup::SharedPtr service_group();

  int64_t time_ns() const { return time_ns_; }
  void set_time(int64_t time_ns);

  // Reads, updates and writes. If a controller failed, returns a message that names it.
  std::optional<std::string> cycle(int64_t period_ns);
  // Takes one request from a service of service_group() and answers it.
  void serve(rclcpp::ServiceBase& service);

  std::vector<std::string> active_controllers() const;
  // The next two throw on failure.
  void switch_now(const std::vector<std::string>& activate,
                  const std::vector<std::string>& deactivate);
  // Replaces each controller, none of them active, with a new one of the same parameters and state.
  void reload_controllers();

  void shut_down();

 private:
  // Runs `task`, which may wait for the control loop, and plays that loop's part meanwhile.
  void run_without_cycles(const std::function<void()>& task);
  void answer_for_control_loop();
  // Runs `load`, and gives the controller that it loads this manager's arguments.
  void load_with_arguments(const std::string& name, const std::function<void()>& load);
  void track_controllers();

  std::vector<std::string> controller_arguments_;
  std::vector<std::string> active_;
  std::vector<rclcpp::Clock::SharedPtr> clocks_;
  std::vector<std::weak_ptr<controller_interface::ControllerInterfaceBase>> async_controllers_;
  int64_t time_ns_ = 0;
};

}  // namespace sim_bridge_control

#endif  // SIM_BRIDGE_CONTROL__MANAGER_HPP_
