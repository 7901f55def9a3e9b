#ifndef SIM_BRIDGE_CONTROL__DELIVERY_HPP_
#define SIM_BRIDGE_CONTROL__DELIVERY_HPP_

#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "rclcpp/serialization.hpp"
#include "rclcpp/serialized_message.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"

namespace sim_bridge_control {

// Runs the callbacks of the node's subscriptions to a topic, on this thread, with a serialized
// message. None of the node's callbacks may be running.
inline void deliver_to(rclcpp_lifecycle::LifecycleNode& node, const std::string& topic,
                       std::string_view bytes) {
  rclcpp::SerializedMessage serialized(bytes.size());
  std::memcpy(serialized.get_rcl_serialized_message().buffer, bytes.data(), bytes.size());
  serialized.get_rcl_serialized_message().buffer_length = bytes.size();
  node.for_each_callback_group([&](const rclcpp::CallbackGroup::SharedPtr& group) {
    const auto subscription = group->find_subscription_ptrs_if(
        [&](const auto& each) { return topic == each->get_topic_name(); });
    if (subscription) {
      std::shared_ptr<void> message = subscription->create_message();
      rclcpp::SerializationBase(&subscription->get_message_type_support_handle())
          .deserialize_message(&serialized, message.get());
      subscription->handle_message(message, rmw_get_zero_initialized_message_info());
      subscription->return_message(message);
    }
  });
}

}  // namespace sim_bridge_control

#endif  // SIM_BRIDGE_CONTROL__DELIVERY_HPP_
