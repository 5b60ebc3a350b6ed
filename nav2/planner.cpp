// clearway::Planner, for planner_server. Its decisions are in src/nav2/planner.rs.

#include "nav2_core/global_planner.hpp"
#include "planner_link.hpp"
#include "pluginlib/class_list_macros.hpp"

namespace clearway {

using geometry_msgs::msg::PoseStamped;
using nav_msgs::msg::Path;

class Planner : public nav2_core::GlobalPlanner {
 public:
  void configure(const Server::WeakPtr& server, std::string name, Transforms transforms,
                 std::shared_ptr<Costmap> costmap) override {
    link_ = std::make_unique<PlannerLink>(server.lock(), name, transforms, *costmap);
    costmap_ = costmap;
  }

  void activate() override {}
  void deactivate() override { link_->host.report(clearway_planner_stop(link_->planner())); }
  void cleanup() override { link_.reset(); }

#if defined(CLEARWAY_HUMBLE)
  Path createPlan(const PoseStamped& start, const PoseStamped& goal) override {
    return plan(start, goal, {}, [] { return false; });
  }
#elif defined(CLEARWAY_LYRICAL)
  Path createPlan(const PoseStamped& start, const PoseStamped& goal, const std::vector<PoseStamped>& via,
                  std::function<bool()> is_cancelled) override {
    return plan(start, goal, via, is_cancelled);
  }
#else
  Path createPlan(const PoseStamped& start, const PoseStamped& goal, std::function<bool()> is_cancelled) override {
    return plan(start, goal, {}, is_cancelled);
  }
#endif

 private:
  static constexpr auto check = check_as<nav2_core::PlannerException>;
  // Together they make the 3 s that a costmap gets to become current.
  static constexpr int COSTMAP_TRIES = 300;
  static constexpr std::chrono::milliseconds COSTMAP_POLLING{10};

  Path plan(const PoseStamped& start, const PoseStamped& goal, const std::vector<PoseStamped>& via,
            std::function<bool()> is_cancelled) {
    link_->tick();
    copy_costmap();
    std::vector<ClearwayPoint> points;
    for (const auto& point : via) points.push_back({point.pose.position.x, point.pose.position.y});
    const auto poll = [](void* function) { return (*static_cast<std::function<bool()>*>(function))(); };
    // The server starts each further leg of a route from the last one's final pose, header and all.
    const bool is_next_leg = start.header == last_header_;
    const ClearwayRequest request{
        to_c(start.pose), to_c(goal.pose), points.data(), points.size(), is_next_leg, poll, &is_cancelled};
    ClearwayPlan* made = nullptr;
    check(clearway_planner_plan(link_->planner(), &request, &made));
    const std::unique_ptr<ClearwayPlan, decltype(&clearway_plan_destroy)> plan(made, clearway_plan_destroy);
    if (*plan->message) link_->host.complain(plan->message);

    Path path;
    last_header_ = path.header = link_->host.header(link_->host.global_frame);
    path.poses.resize(plan->count, PoseStamped().set__header(path.header));
    for (size_t index = 0; index < plan->count; ++index) {
      const auto& waypoint = plan->waypoints[index];
      path.poses[index].pose.position.set__x(waypoint.x).set__y(waypoint.y);
      path.poses[index].pose.orientation.set__z(std::sin(waypoint.yaw / 2)).set__w(std::cos(waypoint.yaw / 2));
    }
    return path;
  }

  // The server has waited for a current costmap, but a clear may have blanked it since.
  void copy_costmap() {
    const auto is_enabled = [](const auto& filter) { return !filter.expired() && filter.lock()->isEnabled(); };
    for (int tries = 0; tries < COSTMAP_TRIES; ++tries) {
      if (const LockedCostmap locked(*costmap_); costmap_->isCurrent()) {
        return check(clearway_planner_set_costmap(link_->planner(), &locked.view, is_enabled(link_->keepout_filter),
                                                  is_enabled(link_->speed_filter)));
      }
      std::this_thread::sleep_for(COSTMAP_POLLING);
    }
    throw StaleCostmap("no_map: the global costmap has not been current for 3 s");
  }

  std::shared_ptr<Costmap> costmap_;
  std::unique_ptr<PlannerLink> link_;
  std_msgs::msg::Header last_header_;
};

}  // namespace clearway

PLUGINLIB_EXPORT_CLASS(clearway::Planner, nav2_core::GlobalPlanner)
