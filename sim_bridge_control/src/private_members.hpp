#ifndef SIM_BRIDGE_CONTROL__PRIVATE_MEMBERS_HPP_
#define SIM_BRIDGE_CONTROL__PRIVATE_MEMBERS_HPP_

#include "controller_manager/controller_manager.hpp"
#include "controller_manager/version.h"

// The members of the stock manager that Manager needs and that no public or protected method
// reaches. They may change in any release, so cmake/supported_versions.cmake lists the known ones.
//
// An explicit instantiation may name a private member ([temp.spec]), so each one below defines
// `of(Tag{}, manager)` in standard C++. A program may hold it once: only manager.cpp includes this.
namespace sim_bridge_control::private_members {

using controller_manager::ControllerManager;

template <typename Tag, auto member>
struct Expose {
  friend auto& of(Tag, ControllerManager& manager) { return manager.*member; }
};

// The stock services wait for update(), which also runs the controllers. A paused simulation needs
// the first without the second, and answers in update()'s place through these two.
struct PendingSwitch {};
auto& of(PendingSwitch, ControllerManager&);
template struct Expose<PendingSwitch, &ControllerManager::switch_params_>;

struct ControllerLists {};
auto& of(ControllerLists, ControllerManager&);
template struct Expose<ControllerLists, &ControllerManager::rt_controllers_wrapper_>;

#if CONTROLLER_MANAGER_VERSION_MAJOR < 6
// The options whose arguments the manager passes on to every controller.
struct InheritedOptions {};
auto& of(InheritedOptions, ControllerManager&);
template struct Expose<InheritedOptions, &ControllerManager::cm_node_options_>;
#endif

}  // namespace sim_bridge_control::private_members

#endif  // SIM_BRIDGE_CONTROL__PRIVATE_MEMBERS_HPP_
