#include "controller_link.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "clearway/msg/waypoint_path.hpp"
#include "nav_msgs/msg/odometry.hpp"
#include "sensor_msgs/msg/laser_scan.hpp"
#include "sensor_msgs/msg/point_cloud2.hpp"

namespace clearway {
namespace {

// The bytes from the start of a point to its coordinate `name`.
size_t offset_of(const sensor_msgs::msg::PointCloud2& cloud, const std::string& name) {
  for (const auto& field : cloud.fields) {
    const bool fits = field.offset + sizeof(float) <= cloud.point_step;
    if (field.name == name && field.datatype == sensor_msgs::msg::PointField::FLOAT32 && fits) return field.offset;
  }
  throw std::runtime_error("refused a cloud: it has no field " + name + " of type FLOAT32 within point_step");
}

// Each point's x, y and z. Throws if the message does not hold them.
std::vector<float> coordinates(const sensor_msgs::msg::PointCloud2& cloud) {
  const size_t offsets[] = {offset_of(cloud, "x"), offset_of(cloud, "y"), offset_of(cloud, "z")};
  // Some drivers leave row_step unset.
  const size_t row_step = std::max(size_t{cloud.row_step}, size_t{cloud.point_step} * cloud.width);
  if (cloud.width == 0) return {};
  if (cloud.height > cloud.data.size() / row_step) {
    throw std::runtime_error("refused a cloud: its data is too short for its width and height");
  }
  std::vector<float> values;
  for (size_t row = 0; row < cloud.height; ++row) {
    for (size_t column = 0; column < cloud.width; ++column) {
      const auto* point = cloud.data.data() + row * row_step + column * cloud.point_step;
      for (const size_t offset : offsets) std::memcpy(&values.emplace_back(), point + offset, sizeof(float));
    }
  }
  return values;
}

}  // namespace

ControllerLink::ControllerLink(const std::shared_ptr<Server>& server, const std::string& name, Transforms transforms,
                               Costmap& costmap)
    : host(server, name, costmap), transforms(std::move(transforms)) {
  auto settings = host.declare_parameters(true);
  settings.set({server->get_parameter("controller_frequency")});
  Settings of_costmap;
  for (const auto& key : costmap.list_parameters({}, 0).names) {
    if (rclcpp::Parameter parameter; costmap.get_parameter(key, parameter)) of_costmap.set({parameter});
  }
  ClearwayCallbacks callbacks{};
  callbacks.context = this;
  callbacks.log = [](void* self, bool is_warning, const char* text) {
    static_cast<ControllerLink*>(self)->host.log(is_warning, text);
  };
  callbacks.subscribe = [](void* self, size_t, const char* topic, bool is_cloud) {
    static_cast<ControllerLink*>(self)->sources_.emplace_back(topic, is_cloud);
  };
  ClearwayController* made = nullptr;
  check_as<std::runtime_error>(
      clearway_controller_create(name.c_str(), settings.view(), of_costmap.view(), callbacks, &made));
  controller_.reset(made);

  for (size_t source = 0; source < sources_.size(); ++source) {
    const auto& [topic, is_cloud] = sources_[source];
    is_cloud ? watch_clouds(source, host.layer_topic(topic)) : watch_scans(source, host.layer_topic(topic));
  }
  // The server declares this only after its plugins.
  const auto& overrides = server->get_node_parameters_interface()->get_parameter_overrides();
  watch_odometry(overrides.count("odom_topic") ? overrides.at("odom_topic").get<std::string>() : "odom");
  watch_plans();
  host.start([this](ClearwaySettings changes) { return clearway_controller_set_parameters(controller(), changes); });
}

ControllerLink::~ControllerLink() { host.stop(); }

ClearwaySensor ControllerLink::locate(size_t source, const std_msgs::msg::Header& header) const {
  const auto [at, turn] = transforms->lookupTransform(host.base_frame, header.frame_id, tf2::TimePointZero).transform;
  return {source, header.frame_id.c_str(), seconds(header.stamp), {at.x, at.y, at.z}, {turn.x, turn.y, turn.z, turn.w}};
}

void ControllerLink::watch_scans(size_t source, const std::string& topic) {
  const auto on_scan = [this, source](const sensor_msgs::msg::LaserScan& message) {
    const auto sensor = locate(source, message.header);
    const ClearwayScan scan{message.angle_min, message.angle_increment, message.time_increment, message.range_min,
                            message.range_max, message.ranges.data(),   message.ranges.size()};
    host.report(clearway_controller_on_scan(controller(), &sensor, &scan));
  };
  handles_.push_back(host.subscribe<sensor_msgs::msg::LaserScan>(topic, rclcpp::SensorDataQoS(), on_scan));
}

void ControllerLink::watch_clouds(size_t source, const std::string& topic) {
  const auto on_cloud = [this, source](const sensor_msgs::msg::PointCloud2& cloud) {
    const auto sensor = locate(source, cloud.header);
    const auto points = coordinates(cloud);
    host.report(clearway_controller_on_cloud(controller(), &sensor, points.data(), points.size() / 3));
  };
  handles_.push_back(host.subscribe<sensor_msgs::msg::PointCloud2>(topic, rclcpp::SensorDataQoS(), on_cloud));
}

void ControllerLink::watch_odometry(const std::string& topic) {
  const auto on_odometry = [this](const nav_msgs::msg::Odometry& odometry) {
    const ClearwayVelocity velocity{odometry.twist.twist.linear.x, odometry.twist.twist.angular.z};
    host.report(clearway_controller_on_odometry(controller(), host.now(), seconds(odometry.header.stamp), velocity));
  };
  handles_.push_back(host.subscribe<nav_msgs::msg::Odometry>(topic, rclcpp::SensorDataQoS(), on_odometry));
}

void ControllerLink::watch_plans() {
  const auto on_plan = [this](const msg::WaypointPath& plan) {
    std::vector<ClearwayWaypoint> waypoints;
    std::transform(plan.waypoints.begin(), plan.waypoints.end(), std::back_inserter(waypoints),
                   convert_waypoint<ClearwayWaypoint, msg::Waypoint>);
    host.report(clearway_controller_on_plan(controller(), waypoints.data(), waypoints.size()));
  };
  handles_.push_back(host.subscribe<msg::WaypointPath>("plan_waypoints", latched(), on_plan));
}

}  // namespace clearway
