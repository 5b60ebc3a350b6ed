// Between ROS's types and those of the C interface.
#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "clearway/msg/waypoint.hpp"
#include "release.hpp"

namespace clearway {

// An all-zero quaternion means any heading.
inline double yaw_of(const geometry_msgs::msg::Quaternion& q) {
  if (q.x == 0 && q.y == 0 && q.z == 0 && q.w == 0) return std::numeric_limits<double>::quiet_NaN();
  return std::atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z);
}

inline ClearwayPose to_c(const geometry_msgs::msg::Pose& pose) {
  return {pose.position.x, pose.position.y, yaw_of(pose.orientation)};
}

inline ClearwayPose to_c(const geometry_msgs::msg::Transform& pose) {
  return {pose.translation.x, pose.translation.y, yaw_of(pose.rotation)};
}

inline double seconds(const builtin_interfaces::msg::Time& stamp) { return stamp.sec + stamp.nanosec * 1e-9; }

// Either way between the message and the struct, whose fields have the same names.
template <class To, class From>
To convert_waypoint(const From& from) {
  To to{};
  std::tie(to.x, to.y, to.yaw, to.distance, to.remaining, to.time, to.curvature) =
      std::tie(from.x, from.y, from.yaw, from.distance, from.remaining, from.time, from.curvature);
  std::tie(to.clearance, to.speed_limit, to.free_left, to.free_right, to.turn_in_place, to.direction) = std::tie(
      from.clearance, from.speed_limit, from.free_left, from.free_right, from.turn_in_place, from.direction);
  return to;
}

// A costmap's cells and body, locked for as long as this lives.
class LockedCostmap {
 public:
  explicit LockedCostmap(Costmap& costmap) : lock_(*costmap.getCostmap()->getMutex()) {
    for (const auto& corner : costmap.getRobotFootprint()) footprint_.push_back({corner.x, corner.y});
    const auto& map = *costmap.getCostmap();
    view.grid = {map.getSizeInCellsX(), map.getSizeInCellsY(), static_cast<float>(map.getResolution()),
                 {map.getOriginX(), map.getOriginY(), 0}, map.getCharMap()};
    view.footprint = footprint_.data();
    view.footprint_count = footprint_.size();
  }

  ClearwayCostmap view{};

 private:
  std::unique_lock<nav2_costmap_2d::Costmap2D::mutex_t> lock_;
  std::vector<ClearwayPoint> footprint_;
};

// Parameters as text.
class Settings {
 public:
  void set(const std::string& name, const rclcpp::ParameterValue& value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(std::numeric_limits<double>::digits10);
    switch (value.get_type()) {
      case rclcpp::PARAMETER_NOT_SET: return;
      case rclcpp::PARAMETER_DOUBLE: text << value.get<double>(); break;
      case rclcpp::PARAMETER_STRING_ARRAY:
        for (const auto& item : value.get<std::vector<std::string>>()) text << item << ' ';
        break;
      default: text << rclcpp::to_string(value);
    }
    values_[name] = text.str();
  }

  void set(const std::vector<rclcpp::Parameter>& parameters) {
    for (const auto& parameter : parameters) set(parameter.get_name(), parameter.get_parameter_value());
  }

  // Valid until the next change.
  ClearwaySettings view() {
    items_.clear();
    for (const auto& [name, value] : values_) items_.push_back({name.c_str(), value.c_str()});
    return {items_.data(), items_.size()};
  }

 private:
  std::map<std::string, std::string> values_;
  std::vector<ClearwaySetting> items_;
};

}  // namespace clearway
