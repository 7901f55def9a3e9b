#ifndef SIM_BRIDGE_CONTROL__SIM_SYSTEM_HPP_
#define SIM_BRIDGE_CONTROL__SIM_SYSTEM_HPP_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hardware_interface/system_interface.hpp"

namespace sim_bridge_control {

// The caller's arrays, and the interface that each element stands for.
struct Arrays {
  std::vector<std::string> state_names;
  const double* states;
  std::vector<std::string> command_names;
  double* commands;
  uint8_t* claimed;
};

// Copies values between the arrays and the interfaces of one host's simulated blocks.
class Exchange {
 public:
  using IsClaimed = std::function<bool(const std::string&)>;

  // While a Scope lives, each SimSystem that loads on this thread joins the exchange.
  class Scope {
   public:
    explicit Scope(Exchange& exchange);
    Scope(const Scope&) = delete;
    ~Scope();
  };

  explicit Exchange(Arrays arrays);

  // These throw if the arrays have no element of the interface's name.
  void bind(hardware_interface::StateInterface::SharedPtr interface);
  void bind(hardware_interface::CommandInterface::SharedPtr interface);

  void claims_changed() { claims_stale_ = true; }
  void read_states();
  void write_commands(const IsClaimed& is_claimed);

 private:
  struct Binding {
    std::shared_ptr<hardware_interface::Handle> handle;
    std::size_t index;
    bool claimed = false;
  };

  Arrays arrays_;
  std::vector<Binding> states_;
  std::vector<Binding> commands_;
  bool claims_stale_ = true;
};

// One simulated <ros2_control> block. The host moves the values, through the Exchange, so that
// they also move while paused and always on the caller's thread: read and write have nothing to do.
class SimSystem : public hardware_interface::SystemInterface {
 public:
  hardware_interface::CallbackReturn on_init(
      const hardware_interface::HardwareComponentInterfaceParams& params) override;

  std::vector<hardware_interface::StateInterface::ConstSharedPtr> on_export_state_interfaces()
      override;
  std::vector<hardware_interface::CommandInterface::SharedPtr> on_export_command_interfaces()
      override;

  hardware_interface::return_type perform_command_mode_switch(
      const std::vector<std::string>& start, const std::vector<std::string>& stop) override;

  hardware_interface::return_type write(const rclcpp::Time&, const rclcpp::Duration&) override {
    return hardware_interface::return_type::OK;
  }
  hardware_interface::return_type read(const rclcpp::Time&, const rclcpp::Duration&) override {
    return hardware_interface::return_type::OK;
  }

 private:
  Exchange* exchange_ = nullptr;
};

}  // namespace sim_bridge_control

#endif  // SIM_BRIDGE_CONTROL__SIM_SYSTEM_HPP_
