#include "sim_system.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

#include "pluginlib/class_list_macros.hpp"

namespace sim_bridge_control {
namespace {

using hardware_interface::Handle;

constexpr double kNoCommand = std::numeric_limits<double>::quiet_NaN();

thread_local Exchange* loading_exchange = nullptr;

// Calls `action` with a value of the handle's data_type.
template <typename Action>
auto with_data_type(const Handle& handle, Action action) {
  using Type = hardware_interface::HandleDataType;
  switch (handle.get_data_type()) {
    case Type::FLOAT32:
      return action(float{});
    case Type::BOOL:
      return action(bool{});
    case Type::UINT8:
      return action(uint8_t{});
    case Type::INT8:
      return action(int8_t{});
    case Type::UINT16:
      return action(uint16_t{});
    case Type::INT16:
      return action(int16_t{});
    case Type::UINT32:
      return action(uint32_t{});
    case Type::INT32:
      return action(int32_t{});
    default:
      return action(double{});
  }
}

double get(const Handle& handle) {
  return with_data_type(handle, [&](auto type) {
    std::shared_lock lock(handle.get_mutex());
    return static_cast<double>(handle.get_optional<decltype(type)>(lock).value());
  });
}

// An integer or bool saturates, and keeps its value when given NaN.
void set(Handle& handle, double value) {
  with_data_type(handle, [&](auto type) {
    using T = decltype(type);
    if constexpr (std::is_integral_v<T>) {
      if (std::isnan(value)) {
        return;
      }
      using Limits = std::numeric_limits<T>;
      value = std::clamp<double>(value, Limits::lowest(), Limits::max());
    }
    std::unique_lock lock(handle.get_mutex());
    std::ignore = handle.set_value(lock, static_cast<T>(value));
  });
}

std::size_t index_of(const std::vector<std::string>& names, const std::string& name,
                     const std::string& kind) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    throw std::invalid_argument("the simulation has no " + kind + " interface '" + name + "'");
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

Exchange::Scope::Scope(Exchange& exchange) { loading_exchange = &exchange; }

Exchange::Scope::~Scope() { loading_exchange = nullptr; }

Exchange::Exchange(Arrays arrays) : arrays_(std::move(arrays)) {
  std::fill_n(arrays_.commands, arrays_.command_names.size(), kNoCommand);
  std::fill_n(arrays_.claimed, arrays_.command_names.size(), uint8_t{0});
}

void Exchange::bind(hardware_interface::StateInterface::SharedPtr interface) {
  states_.push_back({interface, index_of(arrays_.state_names, interface->get_name(), "state")});
}

void Exchange::bind(hardware_interface::CommandInterface::SharedPtr interface) {
  commands_.push_back(
      {interface, index_of(arrays_.command_names, interface->get_name(), "command")});
}

void Exchange::read_states() {
  for (const Binding& state : states_) {
    set(*state.handle, arrays_.states[state.index]);
  }
}

void Exchange::write_commands(const IsClaimed& is_claimed) {
  for (Binding& command : commands_) {
    if (claims_stale_) {
      command.claimed = is_claimed(command.handle->get_name());
    }
    arrays_.claimed[command.index] = command.claimed;
    arrays_.commands[command.index] = command.claimed ? get(*command.handle) : kNoCommand;
  }
  claims_stale_ = false;
}

hardware_interface::CallbackReturn SimSystem::on_init(
    const hardware_interface::HardwareComponentInterfaceParams& params) {
  exchange_ = loading_exchange;
  if (exchange_ == nullptr) {
    RCLCPP_ERROR(get_logger(), "sim_bridge_control/SimSystem works only inside sim_bridge");
    return hardware_interface::CallbackReturn::ERROR;
  }
  return SystemInterface::on_init(params);
}

std::vector<hardware_interface::StateInterface::ConstSharedPtr>
SimSystem::on_export_state_interfaces() {
  auto interfaces = SystemInterface::on_export_state_interfaces();
  for (const auto& interface : interfaces) {
    exchange_->bind(get_state_interface_handle(interface->get_name()));
  }
  return interfaces;
}

std::vector<hardware_interface::CommandInterface::SharedPtr>
SimSystem::on_export_command_interfaces() {
  auto interfaces = SystemInterface::on_export_command_interfaces();
  for (const auto& interface : interfaces) {
    exchange_->bind(interface);
  }
  return interfaces;
}

hardware_interface::return_type SimSystem::perform_command_mode_switch(
    const std::vector<std::string>& start, const std::vector<std::string>& /*stop*/) {
  for (const std::string& name : start) {
    set(*get_command_interface_handle(name), kNoCommand);
  }
  // The lists hold what was asked for. Only the resource manager knows what comes of it.
  exchange_->claims_changed();
  return hardware_interface::return_type::OK;
}

}  // namespace sim_bridge_control

PLUGINLIB_EXPORT_CLASS(sim_bridge_control::SimSystem, hardware_interface::SystemInterface)
