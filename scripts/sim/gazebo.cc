// Gazebo's server, stepped from standard input: `gazebo WORLD.sdf SEED`, for a world from `clearway world`.
//
//   drive LINEAR ANGULAR STEPS  commands the wheels, runs, and prints what the sensors say as a line of JSON
//   spawn SDF                   adds a model
//
// It ends with its input, so it cannot outlive the program that started it.

#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <functional>
#include <iostream>
#include <mutex>

#include <gz/msgs/boolean.pb.h>
#include <gz/msgs/contacts.pb.h>
#include <gz/msgs/entity_factory.pb.h>
#include <gz/msgs/laserscan.pb.h>
#include <gz/msgs/odometry.pb.h>
#include <gz/msgs/twist.pb.h>
#include <gz/sim/Server.hh>
#include <gz/transport/Node.hh>

namespace {

// As in the world file: milliseconds for each step, and between scans.
constexpr long STEP = 10, SCAN_PERIOD = 200;
constexpr std::chrono::seconds PATIENCE{120};

[[noreturn]] void fail(const std::string &why) {
  std::cerr << "gazebo: " << why << std::endl;
  _exit(1);
}

template <typename Message> long milliseconds(const Message &message) {
  return message.header().stamp().sec() * 1000 + message.header().stamp().nsec() / 1000000;
}

// The newest message of a topic.
template <typename Message> class Topic {
 public:
  Topic(gz::transport::Node &node, const std::string &name) : name(name) {
    node.Subscribe(name, std::function([this](const Message &message) {
      std::lock_guard lock(mutex);
      newest = message;
      ++count;
      arrival.notify_all();
    }));
  }

  Message since(long time) {
    return await([&] { return count > 0 && milliseconds(newest) >= time; });
  }

  void await_count(long least) {
    await([&] { return count >= least; });
  }

  long received() {
    std::lock_guard lock(mutex);
    return count;
  }

 private:
  Message await(const std::function<bool()> &is_there) {
    std::unique_lock lock(mutex);
    if (!arrival.wait_for(lock, PATIENCE, is_there)) fail("nothing arrives on " + name);
    return newest;
  }

  std::string name;
  std::mutex mutex;
  std::condition_variable arrival;
  Message newest;
  long count = 0;
};

void print(FILE *out, const char *name, const gz::msgs::Odometry &odometry) {
  const auto &at = odometry.pose().position();
  const auto &q = odometry.pose().orientation();
  double yaw = std::atan2(2 * (q.w() * q.z() + q.x() * q.y()), 1 - 2 * (q.y() * q.y() + q.z() * q.z()));
  std::fprintf(out, R"("%s": [%.6f, %.6f, %.6f], )", name, at.x(), at.y(), yaw);
}

void print(FILE *out, const gz::msgs::LaserScan &scan) {
  std::fprintf(out, R"("scan": {"angle_min": %.9f, "angle_increment": %.9f, )", scan.angle_min(), scan.angle_step());
  std::fprintf(out, R"("range_min": %f, "range_max": %f, "ranges": [)", scan.range_min(), scan.range_max());
  const char *comma = "";
  for (double range : scan.ranges()) {
    std::fprintf(out, std::isfinite(range) ? "%s%.4f" : range > 0 ? "%sInfinity" : "%s-Infinity", comma, range);
    comma = ",";
  }
  std::fputs("]}, ", out);
}

}  // namespace

int main(int count, char **arguments) {
  if (count != 3) fail("usage: gazebo WORLD.sdf SEED");
  // Gazebo's libraries write their own remarks to standard output.
  FILE *out = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);

  gz::transport::Node node;
  auto wheels = node.Advertise<gz::msgs::Twist>("/cmd_vel");
  Topic<gz::msgs::Twist> commands(node, "/cmd_vel");
  Topic<gz::msgs::Odometry> odometry(node, "/odom"), truth(node, "/ground_truth");
  Topic<gz::msgs::LaserScan> scans(node, "/scan");
  Topic<gz::msgs::Contacts> contacts(node, "/contacts");

  gz::sim::ServerConfig config;
  config.SetSdfFile(arguments[1]);
  config.SetSeed(std::stoul(arguments[2]));
  config.SetHeadlessRendering(true);
  config.SetUpdateRate(1e9);
  gz::sim::Server server(config);

  long time = 0, sent = 0;
  for (std::string verb; std::cin >> verb;) {
    if (verb == "spawn") {
      gz::msgs::EntityFactory model;
      gz::msgs::Boolean reply;
      bool accepted = false;
      std::getline(std::cin >> std::ws, *model.mutable_sdf());
      if (!node.Request("/world/clearway/create", model, 10000, reply, accepted) || !accepted) fail("cannot spawn");
      continue;
    }
    double linear, angular;
    long steps;
    if (verb != "drive" || !(std::cin >> linear >> angular >> steps)) fail("cannot read the command " + verb);
    gz::msgs::Twist command;
    command.mutable_linear()->set_x(linear);
    command.mutable_angular()->set_z(angular);
    wheels.Publish(command);
    // Delivery takes another thread, which must not race the physics.
    commands.await_count(++sent);
    if (!server.Run(true, steps, false)) fail("the world does not run");
    time += steps * STEP;

    const auto wheel_odometry = odometry.since(time);
    std::fputs("{", out);
    print(out, "odometry", wheel_odometry);
    print(out, "truth", truth.since(time));
    if (time % SCAN_PERIOD == 0) print(out, scans.since(time));
    const auto &twist = wheel_odometry.twist();
    std::fprintf(out, R"("velocity": [%.6f, %.6f], )", twist.linear().x(), twist.angular().z());
    std::fprintf(out, "\"touches\": %ld, \"milliseconds\": %ld}\n", contacts.received(), time);
    std::fflush(out);
  }
  // Nothing needs saving, and the renderer is slow to take apart.
  _exit(0);
}
