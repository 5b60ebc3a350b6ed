#include "planner_link.hpp"

#include <algorithm>

#include "action_msgs/msg/goal_status_array.hpp"
#include "nav2_msgs/msg/costmap_filter_info.hpp"
#include "nav_msgs/msg/occupancy_grid.hpp"

namespace clearway {

using namespace std::chrono_literals;
using nav2_msgs::msg::SpeedLimit;
using rcl_interfaces::srv::GetParameters;
using rcl_interfaces::srv::ListParameters;

// The frame_id that tells Clearway's limits from those of other writers.
constexpr auto SIGNATURE = "clearway";

PlannerLink::PlannerLink(const std::shared_ptr<Server>& server, const std::string& name, Transforms transforms,
                         Costmap& costmap)
    : host(server, name, costmap), transforms_(std::move(transforms)) {
  ClearwayCallbacks callbacks{};
  callbacks.context = this;
  callbacks.log = [](void* self, bool is_warning, const char* text) {
    static_cast<PlannerLink*>(self)->host.log(is_warning, text);
  };
  callbacks.limit_speed = [](void* self, double limit) { static_cast<PlannerLink*>(self)->publish_limit(limit); };
  callbacks.publish_plan = [](void* self, const ClearwayPlan* plan) {
    static_cast<PlannerLink*>(self)->publish_plan(*plan);
  };
  ClearwayPlanner* made = nullptr;
  check_as<std::runtime_error>(
      clearway_planner_create(name.c_str(), host.declare_parameters(false).view(), true, callbacks, &made));
  planner_.reset(made);

  plans_ = host.node->create_publisher<msg::WaypointPath>("plan_waypoints", latched());
  list_ = host.node->create_client<ListParameters>("controller_server/list_parameters");
  get_ = host.node->create_client<GetParameters>("controller_server/get_parameters");
  connect_speed_limit("speed_limit");
  watch_filters(costmap);
  watch_navigation(costmap.get_node_topics_interface()->resolve_topic_name("published_footprint"));
  handles_.push_back(host.node->create_wall_timer(100ms, [this] { tick(); }));
  handles_.push_back(host.node->create_wall_timer(1s, [this] { ask_controller(); }));
  host.start([this](ClearwaySettings changes) { return clearway_planner_set_parameters(planner(), changes); });
}

PlannerLink::~PlannerLink() { host.stop(); }

void PlannerLink::tick() {
  try {
    const auto found = transforms_->lookupTransform(host.global_frame, host.base_frame, tf2::TimePointZero);
    const auto robot = to_c(found.transform);
    host.report(clearway_planner_tick(planner(), host.now(), &robot, seconds(found.header.stamp)));
  } catch (const tf2::TransformException&) {
    host.report(clearway_planner_tick(planner(), host.now(), nullptr, 0));
  }
}

void PlannerLink::watch_filters(Costmap& costmap) {
  for (const auto& filter : *costmap.getLayeredCostmap()->getFilters()) {
    const auto text = [&](const char* key) { return costmap.get_parameter(filter->getName() + key).as_string(); };
    const bool is_speed = text(".plugin").find("SpeedFilter") != std::string::npos;
    auto& first = is_speed ? speed_filter : keepout_filter;
    if (first.expired() && (is_speed || text(".plugin").find("KeepoutFilter") != std::string::npos)) {
      first = filter;
      watch_mask(text(".filter_info_topic"), is_speed);
    }
  }
}

void PlannerLink::watch_mask(const std::string& info_topic, bool is_speed) {
  const auto on_info = [this, is_speed](const nav2_msgs::msg::CostmapFilterInfo& info) {
    const auto on_mask = [this, is_speed, info](const nav_msgs::msg::OccupancyGrid& grid) {
      if (grid.header.frame_id != host.global_frame || grid.data.size() != size_t{grid.info.width} * grid.info.height) {
        return host.complain("refused the mask on " + info.filter_mask_topic + ": it must be whole, and in the frame " +
                             host.global_frame);
      }
      // Nav2's filters ignore a mask's yaw.
      const ClearwayPose origin{grid.info.origin.position.x, grid.info.origin.position.y, 0};
      const auto* cells = reinterpret_cast<const uint8_t*>(grid.data.data());
      const ClearwayMask mask{{grid.info.width, grid.info.height, grid.info.resolution, origin, cells},
                              is_speed, info.type, info.base, info.multiplier};
      host.report(clearway_planner_set_mask(planner(), &mask));
    };
    masks_[is_speed] =
        host.subscribe<nav_msgs::msg::OccupancyGrid>(host.layer_topic(info.filter_mask_topic), latched(), on_mask);
  };
  handles_.push_back(host.subscribe<nav2_msgs::msg::CostmapFilterInfo>(host.layer_topic(info_topic), latched(), on_info));
}

void PlannerLink::watch_navigation(const std::string& costmap_heartbeat) {
  using action_msgs::msg::GoalStatus;
  for (const std::string action : {"navigate_to_pose", "navigate_through_poses", "follow_path"}) {
    const auto on_status = [this, action](const action_msgs::msg::GoalStatusArray& goals) {
      const bool is_active = std::any_of(goals.status_list.begin(), goals.status_list.end(), [](const auto& goal) {
        return GoalStatus::STATUS_ACCEPTED <= goal.status && goal.status <= GoalStatus::STATUS_CANCELING;
      });
      host.report(clearway_planner_on_action(planner(), action.c_str(), is_active));
    };
    handles_.push_back(
        host.subscribe<action_msgs::msg::GoalStatusArray>(action + "/_action/status", latched(10), on_status));
  }
  handles_.push_back(host.subscribe<geometry_msgs::msg::PolygonStamped>(
      costmap_heartbeat, rclcpp::SensorDataQoS(),
      [this](const auto&) { host.report(clearway_planner_on_costmap_update(planner(), host.now())); }));
}

// Again and again, since controller_server may start late, restart, or have its speed changed.
void PlannerLink::ask_controller() {
  list_->prune_pending_requests();
  get_->prune_pending_requests();
  if (!list_->service_is_ready()) return;
  const auto on_names = [this](rclcpp::Client<ListParameters>::SharedFuture listed) {
    const auto request = std::make_shared<GetParameters::Request>();
    request->names = listed.get()->result.names;
    get_->async_send_request(request, [this, request](rclcpp::Client<GetParameters>::SharedFuture got) {
      const auto& values = got.get()->values;
      Settings settings;
      for (size_t index = 0; index < std::min(values.size(), request->names.size()); ++index) {
        settings.set(request->names[index], rclcpp::ParameterValue(values[index]));
        if (request->names[index] == "speed_limit_topic") connect_speed_limit(values[index].string_value);
      }
      host.report(clearway_planner_set_controller(planner(), settings.view()));
    });
  };
  list_->async_send_request(std::make_shared<ListParameters::Request>(), on_names);
}

void PlannerLink::connect_speed_limit(const std::string& topic) {
  const std::lock_guard lock(limits_mutex_);
  if (std::exchange(limits_topic_, topic) == topic) return;
  limits_ = host.node->create_publisher<SpeedLimit>(topic, 10);
  foreign_limits_ = host.subscribe<SpeedLimit>(topic, 100, [this](const SpeedLimit& limit) {
    if (limit.header.frame_id == SIGNATURE) return;
    host.report(clearway_planner_on_speed_limit(planner(), limit.speed_limit, limit.percentage));
  });
}

// These two are called from Rust, which no exception may cross.
void PlannerLink::publish_limit(double limit) try {
  SpeedLimit message;
  message.header = host.header(SIGNATURE);
  message.speed_limit = limit;
  const std::lock_guard lock(limits_mutex_);
  limits_->publish(message);
} catch (const std::exception& error) {
  host.complain(error.what());
}

void PlannerLink::publish_plan(const ClearwayPlan& plan) try {
  msg::WaypointPath message;
  message.header = host.header(host.global_frame);
  std::tie(message.status, message.message, message.length, message.duration, message.min_clearance) =
      std::tie(plan.status, plan.message, plan.length, plan.duration, plan.min_clearance);
  std::tie(message.goal_offset, message.via_offset, message.escape_length) =
      std::tie(plan.goal_offset, plan.via_offset, plan.escape_length);
  std::transform(plan.waypoints, plan.waypoints + plan.count, std::back_inserter(message.waypoints),
                 convert_waypoint<msg::Waypoint, ClearwayWaypoint>);
  plans_->publish(message);
} catch (const std::exception& error) {
  host.complain(error.what());
}

}  // namespace clearway
