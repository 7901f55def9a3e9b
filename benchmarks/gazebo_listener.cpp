// Counts Gazebo's messages without decoding them: gazebo_listener TOPIC...
//
// Each line on its input is answered with a line of JSON: Gazebo's simulated and wall times, the
// fewest messages that any of the topics has given, and the slowest turn that an IMU last felt.
// A topic that ends in cmd_vel is not counted: each line also sends a circling command there.

#include <gz/msgs/imu.pb.h>
#include <gz/msgs/twist.pb.h>
#include <gz/msgs/world_stats.pb.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <gz/transport/Node.hh>
#include <iostream>
#include <mutex>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  std::deque<std::atomic<long>> counts;
  std::deque<std::string> imus;
  std::vector<gz::transport::Node::Publisher> drives;
  std::mutex mutex;
  gz::msgs::WorldStatistics newest;

  gz::transport::Node node;
  node.Subscribe<gz::msgs::WorldStatistics>("/stats", [&](const gz::msgs::WorldStatistics& times) {
    const std::lock_guard lock(mutex);
    newest = times;
  });
  for (const std::string& topic : std::vector<std::string>(argv + 1, argv + argc)) {
    if (topic.find("cmd_vel") != std::string::npos) {
      drives.push_back(node.Advertise<gz::msgs::Twist>(topic));
      continue;
    }
    auto* count = &counts.emplace_back(0);
    auto* imu = topic.find("imu") != std::string::npos ? &imus.emplace_back() : nullptr;
    node.SubscribeRaw(topic, [&mutex, count, imu](const char* data, size_t size, auto&&) {
      ++*count;
      if (imu) {
        const std::lock_guard lock(mutex);
        imu->assign(data, size);
      }
    });
  }
  gz::msgs::Twist circle;
  circle.mutable_linear()->set_x(0.1);
  circle.mutable_angular()->set_z(1.0);

  const auto seconds = [](const gz::msgs::Time& time) { return time.sec() + time.nsec() / 1e9; };
  for (std::string line; std::getline(std::cin, line);) {
    for (auto& drive : drives)
      drive.Publish(circle);
    const std::lock_guard lock(mutex);
    double turning = 1e9;
    for (const std::string& bytes : imus) {
      gz::msgs::IMU imu;
      imu.ParseFromString(bytes);
      turning = std::min(turning, std::abs(imu.angular_velocity().z()));
    }
    std::cout << "{\"simulated_s\": " << seconds(newest.sim_time())
              << ", \"wall_s\": " << seconds(newest.real_time()) << ", \"turning\": " << turning
              << ", \"fewest\": " << *std::min_element(counts.begin(), counts.end()) << "}"
              << std::endl;
  }
}
