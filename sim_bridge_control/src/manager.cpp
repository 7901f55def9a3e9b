#include "manager.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "controller_manager_msgs/srv/load_controller.hpp"
#include "controller_manager_msgs/srv/switch_controller.hpp"
#include "lifecycle_msgs/msg/state.hpp"
#include "rcpputils/scope_exit.hpp"

#include "private_members.hpp"

namespace sim_bridge_control {
namespace {

using controller_interface::return_type;
using controller_manager_msgs::srv::LoadController;
using controller_manager_msgs::srv::SwitchController;
using lifecycle_msgs::msg::State;
using Strings = std::vector<std::string>;

// /clock arrives late, and would pull a clock back. Nothing publishes on this hidden topic.
constexpr char kIgnoreClock[] = "/clock:=/sim_bridge/_no_clock";
// The manager has its description already, and would replace it with the topic's.
constexpr char kIgnoreDescription[] = "controller_manager:robot_description:=~/_no_description";

constexpr std::chrono::microseconds kAnswerInterval{100};

void append(Strings& to, const Strings& more) { to.insert(to.end(), more.begin(), more.end()); }

bool contains(const Strings& all, const std::string& one) {
  return std::find(all.begin(), all.end(), one) != all.end();
}

Strings ros_arguments(const Strings& given) {
  // The first remapping that matches wins.
  Strings all{"--ros-args", "-r", kIgnoreClock, "-r", kIgnoreDescription};
  append(all, given);
  return all;
}

// Drops the rules that would give every controller the manager's own name.
Strings without_renaming(const Strings& arguments) {
  Strings kept;
  for (const std::string& argument : arguments) {
    const bool is_rule = !kept.empty() && (kept.back() == "-r" || kept.back() == "--remap");
    const auto has = [&](const char* text) { return argument.find(text) != std::string::npos; };
    if (is_rule && (has("__node:=") || has("__name:=") || has("__ns:="))) {
      kept.pop_back();
    } else {
      kept.push_back(argument);
    }
  }
  return kept;
}

rclcpp::NodeOptions manager_options(const Strings& arguments) {
  return controller_manager::get_cm_node_options()
      .arguments(ros_arguments(arguments))
      .use_clock_thread(false)
      .append_parameter_override("use_sim_time", true)
      // A constructor that throws this late leaves a dangling shutdown callback in the context.
      // hardware_is_ready() reports the failure instead.
      .append_parameter_override(
          "hardware_components_initial_state.shutdown_on_initial_state_failure", false);
}

// The value of a parameter that holds one string, several or none.
Strings strings_of(const rclcpp::Node& node, const std::string& name) {
  rclcpp::Parameter parameter;
  if (!node.get_parameter(name, parameter)) {
    return {};
  }
  return parameter.get_type() == rclcpp::PARAMETER_STRING ? Strings{parameter.as_string()}
                                                          : parameter.as_string_array();
}

// The parameters that have a value and that can be set.
std::vector<rclcpp::Parameter> settable_parameters(const rclcpp_lifecycle::LifecycleNode& node) {
  std::vector<rclcpp::Parameter> parameters;
  for (const std::string& name : node.list_parameters({}, 0).names) {
    rclcpp::Parameter parameter;
    if (node.get_parameter(name, parameter) && !node.describe_parameter(name).read_only) {
      parameters.push_back(parameter);
    }
  }
  return parameters;
}

bool loads_controllers(const rclcpp::ServiceBase& service) {
  return dynamic_cast<const rclcpp::Service<LoadController>*>(&service) != nullptr;
}

void require(bool succeeded, const std::string& action, const std::string& controller) {
  if (!succeeded) {
    throw std::runtime_error("could not " + action + " controller '" + controller + "'");
  }
}

}  // namespace

Manager::Manager(std::shared_ptr<rclcpp::Executor> executor, const std::string& urdf,
                 const std::string& node_namespace, const Strings& arguments)
    : ControllerManager(std::move(executor), urdf, false, "controller_manager", node_namespace,
                        manager_options(arguments)),
      controller_arguments_(without_renaming(ros_arguments(arguments))) {
#if CONTROLLER_MANAGER_VERSION_MAJOR < 6
  // The stock way of passing arguments on warns at every remapping, and drops any path that has
  // "robot_description" in it. load_with_arguments() takes its place.
  of(private_members::InheritedOptions{}, *this).arguments({});
#endif
  track_controllers();
}

bool Manager::hardware_is_ready() {
  if (!is_resource_manager_initialized()) {
    return false;
  }
  Strings held_back = strings_of(*this, "hardware_components_initial_state.unconfigured");
  append(held_back, strings_of(*this, "hardware_components_initial_state.inactive"));
  for (const auto& [name, component] : resource_manager_->get_components_status()) {
    if (component.state.id() != State::PRIMARY_STATE_ACTIVE && !contains(held_back, name)) {
      return false;
    }
  }
  return true;
}

bool Manager::is_claimed(const std::string& command_interface) const {
  for (const auto& [name, component] : resource_manager_->get_components_status()) {
    if (contains(component.command_interfaces, command_interface)) {
      return component.state.id() == State::PRIMARY_STATE_ACTIVE &&
             resource_manager_->command_interface_is_claimed(command_interface);
    }
  }
  return false;
}

rclcpp::CallbackGroup::SharedPtr Manager::service_group() {
  rclcpp::CallbackGroup::SharedPtr found;
  for_each_callback_group([&](const rclcpp::CallbackGroup::SharedPtr& group) {
    if (group->find_service_ptrs_if([](const auto& each) { return loads_controllers(*each); })) {
      found = group;
    }
  });
  return found;
}

void Manager::set_time(int64_t time_ns) {
  time_ns_ = time_ns;
  for (const auto& clock : clocks_) {
    std::lock_guard lock(clock->get_clock_mutex());
    rcl_clock_t* handle = clock->get_clock_handle();
    rcl_ret_t result = rcl_enable_ros_time_override(handle);
    if (result == RCL_RET_OK) {
      result = rcl_set_ros_time_override(handle, time_ns);
    }
    if (result != RCL_RET_OK) {
      rclcpp::exceptions::throw_from_rcl_error(result, "could not set a clock");
    }
  }
}

std::optional<std::string> Manager::cycle(int64_t period_ns) {
  const rclcpp::Time time(time_ns_, RCL_ROS_TIME);
  const auto period = rclcpp::Duration::from_nanoseconds(period_ns);
  read(time, period);
  const return_type result = update(time, period);
  for (const auto& entry : async_controllers_) {
    if (const auto controller = entry.lock()) {
      controller->wait_for_trigger_update_to_finish();
    }
  }
  write(time, period);
  if (result == return_type::OK) {
    return std::nullopt;
  }
  const Strings were_active = std::exchange(active_, active_controllers());
  std::string failure = "a controller failed, and the manager deactivated:";
  for (const std::string& name : were_active) {
    if (!contains(active_, name)) {
      failure += " " + name;
    }
  }
  return failure;
}

void Manager::serve(rclcpp::ServiceBase& service) {
  const auto header = service.create_request_header();
  const auto request = service.create_request();
  if (!service.take_type_erased_request(request.get(), *header)) {
    return;
  }
  const auto answer = [&] { service.handle_request(header, request); };
  run_without_cycles([&] {
    if (loads_controllers(service)) {
      load_with_arguments(std::static_pointer_cast<LoadController::Request>(request)->name, answer);
    } else {
      answer();
    }
  });
}

Strings Manager::active_controllers() const {
  Strings names;
  for (const auto& controller : get_loaded_controllers()) {
    if (controller.c->get_lifecycle_state().id() == State::PRIMARY_STATE_ACTIVE) {
      names.push_back(controller.info.name);
    }
  }
  return names;
}

void Manager::switch_now(const Strings& activate, const Strings& deactivate) {
  if (activate.empty() && deactivate.empty()) {
    return;
  }
  run_without_cycles([&] {
    std::string message;
    if (switch_controller_cb(activate, deactivate, SwitchController::Request::STRICT, false,
                             std::chrono::minutes(1), message) != return_type::OK) {
      throw std::runtime_error("could not switch controllers: " + message);
    }
  });
}

void Manager::reload_controllers() {
  struct Saved {
    std::string name;
    std::string type;
    std::vector<rclcpp::Parameter> parameters;
  };
  std::vector<Saved> configured;
  for (const auto& controller : get_loaded_controllers()) {
    if (controller.c->get_lifecycle_state().id() == State::PRIMARY_STATE_INACTIVE) {
      configured.push_back({controller.info.name, controller.info.type,
                            settable_parameters(*controller.c->get_node())});
    }
  }
  for (const Saved& saved : configured) {
    run_without_cycles([&] {
      require(unload_controller(saved.name) == return_type::OK, "unload", saved.name);
      controller_interface::ControllerInterfaceBaseSharedPtr controller;
      load_with_arguments(saved.name,
                          [&] { controller = load_controller(saved.name, saved.type); });
      require(controller != nullptr, "load", saved.name);
      const auto node = controller->get_node();
      for (const rclcpp::Parameter& parameter : saved.parameters) {
        rclcpp::Parameter fresh;
        if (node->get_parameter(parameter.get_name(), fresh) && fresh != parameter) {
          node->set_parameter(parameter);
        }
      }
    });
  }
  for (const Saved& saved : configured) {
    run_without_cycles([&] {
      require(configure_controller(saved.name) == return_type::OK, "configure", saved.name);
    });
  }
}

void Manager::shut_down() {
  shutdown_controllers();
  resource_manager_->shutdown_components();
}

void Manager::run_without_cycles(const std::function<void()>& task) {
  std::future<void> done = std::async(std::launch::async, task);
  while (done.wait_for(kAnswerInterval) != std::future_status::ready) {
    answer_for_control_loop();
  }
  track_controllers();
  done.get();
}

void Manager::answer_for_control_loop() {
  auto& lists = of(private_members::ControllerLists{}, *this);
  auto& pending = of(private_members::PendingSwitch{}, *this);
  // Taking the newest list of controllers releases a service that has just replaced it.
  const auto& controllers = lists.update_and_get_used_by_rt_list();
  // A finished switch clears do_switch first, so in this order it is never taken for a new one.
  if (pending.ready_to_switch || !pending.do_switch) {
    return;
  }
  // Deactivating ahead of the hardware's mode switch lets SimSystem erase the parting commands of
  // the old controllers and keep what the new ones write as they activate.
  deactivate_controllers(controllers, pending.deactivate_request);
  if (pending.activate_asap) {
    manage_switch();
  } else {
    pending.ready_to_switch = true;
  }
}

void Manager::load_with_arguments(const std::string& name, const std::function<void()>& load) {
  const std::string parameter = name + ".node_options_args";
  const Strings own = strings_of(*this, parameter);
  // What the spawner gives one controller comes last, where its parameters win.
  Strings all = controller_arguments_;
  append(all, {"--ros-args", "-p", "use_sim_time:=true"});
  for (const std::string& file : strings_of(*this, name + ".params_file")) {
    append(all, {"--params-file", file});
  }
  append(all, own);

  set_parameter({parameter, all});
  const auto restore = rcpputils::make_scope_exit([&] { set_parameter({parameter, own}); });
  load();
}

void Manager::track_controllers() {
  active_ = active_controllers();
  clocks_ = {get_clock()};
  async_controllers_.clear();
  for (const auto& controller : get_loaded_controllers()) {
    clocks_.push_back(controller.c->get_node()->get_clock());
    if (controller.c->is_async()) {
      async_controllers_.push_back(controller.c);
    }
  }
  set_time(time_ns_);
}

}  // namespace sim_bridge_control
