// The C interface that runs the stock controller manager in lockstep with a simulation.
//
// A host is one controller manager. A process may have several, in different namespaces. Each may
// be used from any thread, by one thread at a time. No exception leaves these functions.
//
// The library installs no signal handler of its own and leaves logging to the process. The DDS
// domain comes from the environment, which is read whenever a host is created while none exists.
//
// The manager's services run on the host's own thread, between two control cycles: a call below
// waits for a service that is in progress. The clocks of the manager and of its controllers show
// the time last given here, and ignore /clock.

#ifndef SIM_BRIDGE_CONTROL__HOST_H_
#define SIM_BRIDGE_CONTROL__HOST_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Starts a controller manager with its hardware loaded and no controller. Returns NULL on failure.
//
// urdf: each <ros2_control> block to simulate has type="system" and names the plugin
//   sim_bridge_control/SimSystem. Other blocks load their own plugins.
// argv: ROS arguments, with or without a leading --ros-args, for this manager and its controllers.
//   Parameter files are read again whenever a controller is loaded, so they must stay in place.
// state_names, command_names: full names such as "left_wheel/velocity", in any order. Every
//   interface of a simulated block must be listed; other names are ignored.
// states: read by the host.
// commands: written by the host. NaN while unclaimed, and after each claim until the controller
//   writes. A controller may write any value, infinities too. An interface whose data_type is an
//   integer or bool has no NaN: it shows its last value.
// claimed: written by the host. 1 while a controller holds the command interface.
//
// The three arrays must outlive the host. They are touched only inside create, update, idle and
// restart, on the caller's thread.
void* sim_bridge_host_create(const char* urdf, const char* node_namespace, int argc,
                             const char** argv, int n_states, const char** state_names,
                             const double* states, int n_commands, const char** command_names,
                             double* commands, uint8_t* claimed, int64_t time_ns);

// The cause of this thread's last failure, valid until its next one. Never NULL.
const char* sim_bridge_host_error(void);

// The manager's update_rate parameter, in Hz; -1 on failure.
int sim_bridge_host_update_rate(void* host);

// Runs one cycle: read, update, write.
//
// A controller's period is the difference between the times of its cycles, so time_ns should rise
// by exactly period_ns from call to call. At time 0, which ROS takes for "no time yet", the call
// does what idle does.
//
// Returns 0 on success; 1 if a controller failed, which the manager has then deactivated while the
// rest goes on; -1 on any other failure, such as time that goes back without a restart.
int sim_bridge_host_update(void* host, int64_t time_ns, int64_t period_ns);

// Exchanges the arrays and runs no controller. Call it while paused, so that controllers activate
// on the present states and their claims show. Returns 0 on success, else -1.
int sim_bridge_host_idle(void* host);

// Makes the active controllers drop their commands and goals and take up the present states, by
// deactivating and activating them. What a controller keeps across that, such as odometry, stays.
//
// If time_ns is earlier than the last time given, every controller is instead loaded anew, with its
// present parameters and lifecycle state, because controllers keep time stamps for as long as they
// are loaded. Returns 0 on success, else -1.
int sim_bridge_host_restart(void* host, int64_t time_ns);

// From now on, what arrives from the middleware on this topic reaches no controller. The name is
// absolute, and as it is after remapping. Returns 0 on success, else -1.
int sim_bridge_host_divert(void* host, const char* topic);

// Hands a serialized message to each controller that subscribes to the topic, and returns once
// they have taken it, so that the next cycle sees it. Returns 0 on success, else -1.
int sim_bridge_host_deliver(void* host, const char* topic, const char* message, int64_t size);

// Shuts the controllers and the hardware down and frees the host. Accepts NULL. Call it for every
// host before the process exits.
void sim_bridge_host_destroy(void* host);

#ifdef __cplusplus
}
#endif

#endif  // SIM_BRIDGE_CONTROL__HOST_H_
