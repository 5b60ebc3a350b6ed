// A controller, joined to the robot's sensors and to Clearway's planner.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host.hpp"

namespace clearway {

class ControllerLink {
 public:
  ControllerLink(const std::shared_ptr<Server>& server, const std::string& name, Transforms transforms,
                 Costmap& costmap);
  ~ControllerLink();

  ClearwayController* controller() const { return controller_.get(); }

  Host host;
  const Transforms transforms;

 private:
  void watch_scans(size_t source, const std::string& topic);
  void watch_clouds(size_t source, const std::string& topic);
  void watch_odometry(const std::string& topic);
  void watch_plans();
  // Throws while TF does not know the sensor.
  ClearwaySensor locate(size_t source, const std_msgs::msg::Header& header) const;

  std::unique_ptr<ClearwayController, decltype(&clearway_controller_destroy)> controller_{
      nullptr, clearway_controller_destroy};
  std::vector<std::pair<std::string, bool>> sources_;
  std::vector<std::shared_ptr<void>> handles_;
};

}  // namespace clearway
