// Counts Gazebo's messages without decoding them: gazebo_listener TOPIC...
//
// Each line on its input is answered with a line of JSON: Gazebo's simulated and wall times, and
// the fewest messages that any of the topics has given.

#include <gz/msgs/world_stats.pb.h>

#include <algorithm>
#include <atomic>
#include <gz/transport/Node.hh>
#include <iostream>
#include <mutex>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  std::vector<std::atomic<long>> counts(argc - 1);
  std::mutex mutex;
  gz::msgs::WorldStatistics newest;

  gz::transport::Node node;
  node.Subscribe<gz::msgs::WorldStatistics>("/stats", [&](const gz::msgs::WorldStatistics& times) {
    const std::lock_guard lock(mutex);
    newest = times;
  });
  for (size_t index = 0; index < counts.size(); ++index) {
    node.SubscribeRaw(argv[index + 1], [&counts, index](auto&&...) { ++counts[index]; });
  }

  const auto seconds = [](const gz::msgs::Time& time) { return time.sec() + time.nsec() / 1e9; };
  for (std::string line; std::getline(std::cin, line);) {
    const std::lock_guard lock(mutex);
    std::cout << "{\"simulated_s\": " << seconds(newest.sim_time())
              << ", \"wall_s\": " << seconds(newest.real_time())
              << ", \"fewest\": " << *std::min_element(counts.begin(), counts.end()) << "}"
              << std::endl;
  }
}
