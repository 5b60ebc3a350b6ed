// clearway::Controller, for controller_server. Its decisions are in src/nav2/controller.rs.

#include "nav2_core/controller.hpp"

#include "controller_link.hpp"
#include "pluginlib/class_list_macros.hpp"

namespace clearway {

using geometry_msgs::msg::PoseStamped;
using geometry_msgs::msg::Twist;
using geometry_msgs::msg::TwistStamped;
using nav2_core::GoalChecker;
using nav_msgs::msg::Path;

class Controller : public nav2_core::Controller {
 public:
  void configure(const Server::WeakPtr& server, std::string name, Transforms transforms,
                 std::shared_ptr<Costmap> costmap) override {
    try {
      link_ = std::make_unique<ControllerLink>(server.lock(), name, transforms, *costmap);
    } catch (const std::exception& error) {
      // The server fails the transition cleanly only for this kind.
      throw pluginlib::PluginlibException(error.what());
    }
    costmap_ = costmap;
  }

  void activate() override {}
  void deactivate() override { end_goal(); }
  void cleanup() override { link_.reset(); }

  void setSpeedLimit(const double& limit, const bool& is_percent) override {
    link_->host.report(clearway_controller_set_speed_limit(link_->controller(), limit, is_percent));
  }

#ifdef CLEARWAY_LYRICAL
  void newPathReceived(const Path& path) override { follow(path); }
  TwistStamped computeVelocityCommands(const PoseStamped& pose, const Twist&, GoalChecker* checker, const Path&,
                                       const PoseStamped&) override {
    return step(pose, checker);
  }
#else
  void setPlan(const Path& path) override { follow(path); }
  TwistStamped computeVelocityCommands(const PoseStamped& pose, const Twist&, GoalChecker* checker) override {
    return step(pose, checker);
  }
#endif

#ifndef CLEARWAY_HUMBLE
  bool cancel() override {
    bool has_stopped = true;
    link_->host.report(clearway_controller_cancel(link_->controller(), &has_stopped));
    return has_stopped;
  }

  void reset() override { end_goal(); }
#endif

 private:
  static constexpr auto check = check_as<ControllerError>;

  void end_goal() { link_->host.report(clearway_controller_reset(link_->controller())); }

  void follow(const Path& path) {
    std::vector<ClearwayPose> poses;
    for (const auto& pose : path.poses) poses.push_back(to_c(pose.pose));
    check(clearway_controller_set_path(link_->controller(), poses.data(), poses.size()));
    path_frame_ = path.header.frame_id;
  }

  TwistStamped step(const PoseStamped& pose, GoalChecker* checker) {
    ClearwayStep step{};
    try {
      const auto robot = link_->transforms->lookupTransform(path_frame_, link_->host.base_frame, tf2::TimePointZero);
      step.robot = to_c(robot.transform);
      step.robot_stamp = seconds(robot.header.stamp);
    } catch (const tf2::TransformException& error) {
      throw TransformError(error.what());
    }
    if (geometry_msgs::msg::Pose tolerance; checker && read_tolerance(*checker, tolerance)) {
      step.distance_tolerance = tolerance.position.x;
      step.angle_tolerance = yaw_of(tolerance.orientation);
    }
    const LockedCostmap locked(*costmap_);
    step.costmap = locked.view;
    step.robot_in_costmap = to_c(pose.pose);
    step.now = link_->host.now();
    ClearwayVelocity velocity{};
    check(clearway_controller_step(link_->controller(), &step, &velocity));

    TwistStamped command;
    command.header = link_->host.header(link_->host.base_frame);
    command.twist.linear.x = velocity.linear;
    command.twist.angular.z = velocity.angular;
    return command;
  }

  static bool read_tolerance(GoalChecker& checker, geometry_msgs::msg::Pose& tolerance) {
    Twist of_velocity;
#ifdef CLEARWAY_LYRICAL
    double of_path_length = 0;
    return checker.getTolerances(tolerance, of_velocity, of_path_length);
#else
    return checker.getTolerances(tolerance, of_velocity);
#endif
  }

  std::shared_ptr<Costmap> costmap_;
  std::unique_ptr<ControllerLink> link_;
  std::string path_frame_;
};

}  // namespace clearway

PLUGINLIB_EXPORT_CLASS(clearway::Controller, nav2_core::Controller)
