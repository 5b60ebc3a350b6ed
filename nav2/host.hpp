// What both plugins need of their server: parameters, the log, and a node and a thread of their own.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "convert.hpp"

namespace clearway {

class Host {
 public:
  using Setter = std::function<ClearwayResult(ClearwaySettings)>;

  Host(const std::shared_ptr<Server>& server, const std::string& name, Costmap& costmap);
  ~Host() { stop(); }

  // Declares the plugin's parameters, and gives all that the user has set on the server.
  Settings declare_parameters(bool of_controller);
  // Begins to deliver messages, and to pass changes of the parameters to `set`.
  void start(Setter set);
  // Once this returns, no callback is running.
  void stop();

  template <class Message, class Callback>
  std::shared_ptr<void> subscribe(const std::string& topic, const rclcpp::QoS& qos, Callback callback) {
    return node->create_subscription<Message>(
        topic, qos, [callback](std::shared_ptr<const Message> message) { callback(*message); });
  }

  // The full name of a topic that one of the costmap's layers names.
  std::string layer_topic(const std::string& topic) const;
  double now() const { return clock_->now().seconds(); }
  std_msgs::msg::Header header(const std::string& frame) const;
  void log(bool is_warning, const char* text) const;
  // Logs a failure that has no caller to go to, unless it has just been logged.
  void report(const ClearwayResult& result);
  void complain(const std::string& text);

  // The server's own executor stalls while a parameter is set during a plan.
  rclcpp::Node::SharedPtr node;
  // Copies, since the costmap may be cleaned up before the plugin is.
  const std::string global_frame, base_frame;

 private:
  const std::weak_ptr<Server> server_;
  const std::string prefix_, costmap_namespace_;
  const rclcpp::Logger logger_;
  const rclcpp::Clock::SharedPtr clock_;
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_set_;
  std::unique_ptr<rclcpp::executors::SingleThreadedExecutor> executor_;
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
  std::mutex complaint_mutex_;
  std::string complaint_;
  std::chrono::steady_clock::time_point complained_;
};

inline rclcpp::QoS latched(size_t depth = 1) { return rclcpp::QoS(depth).transient_local(); }

}  // namespace clearway
