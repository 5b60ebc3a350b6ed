// A planner, joined to the topics and parameters of the rest of Nav2.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "clearway/msg/waypoint_path.hpp"
#include "host.hpp"
#include "nav2_msgs/msg/speed_limit.hpp"

namespace clearway {

class PlannerLink {
 public:
  PlannerLink(const std::shared_ptr<Server>& server, const std::string& name, Transforms transforms, Costmap& costmap);
  ~PlannerLink();

  ClearwayPlanner* planner() const { return planner_.get(); }
  // Tells the planner the time and the robot's pose.
  void tick();

  Host host;
  // The costmap's first filter of each kind, if it has one.
  std::weak_ptr<nav2_costmap_2d::Layer> keepout_filter, speed_filter;

 private:
  void watch_filters(Costmap& costmap);
  void watch_mask(const std::string& info_topic, bool is_speed);
  void watch_navigation(const std::string& costmap_heartbeat);
  void ask_controller();
  void connect_speed_limit(const std::string& topic);
  void publish_limit(double limit);
  void publish_plan(const ClearwayPlan& plan);

  const Transforms transforms_;
  std::unique_ptr<ClearwayPlanner, decltype(&clearway_planner_destroy)> planner_{nullptr, clearway_planner_destroy};
  std::vector<std::shared_ptr<void>> handles_;
  std::shared_ptr<void> masks_[2], foreign_limits_;
  rclcpp::Publisher<msg::WaypointPath>::SharedPtr plans_;
  std::mutex limits_mutex_;
  std::string limits_topic_;
  rclcpp::Publisher<nav2_msgs::msg::SpeedLimit>::SharedPtr limits_;
  rclcpp::Client<rcl_interfaces::srv::ListParameters>::SharedPtr list_;
  rclcpp::Client<rcl_interfaces::srv::GetParameters>::SharedPtr get_;
};

}  // namespace clearway
