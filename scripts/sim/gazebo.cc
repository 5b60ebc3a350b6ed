// Gazebo's server, stepped from standard input: `gazebo WORLD.sdf SEED FRAME_PERIOD ROBOT…`, for a world from
// world.py. The lidars render every FRAME_PERIOD milliseconds, and each robot's topics lie under its name.
//
//   drive STEPS (LINEAR ANGULAR)…  commands each robot's wheels, runs, and prints a line of JSON for each
//   spawn SDF                      adds a model
//   move MODEL X Y Z               puts a model somewhere else
//
// It ends with its input, so it cannot outlive the program that started it.

#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <deque>
#include <functional>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include <gz/msgs/boolean.pb.h>
#include <gz/msgs/contacts.pb.h>
#include <gz/msgs/entity_factory.pb.h>
#include <gz/msgs/laserscan.pb.h>
#include <gz/msgs/odometry.pb.h>
#include <gz/msgs/pose.pb.h>
#include <gz/msgs/twist.pb.h>
#include <gz/sim/Server.hh>
#include <gz/transport/Node.hh>

namespace {

// As in the world file: milliseconds for each step.
constexpr long STEP = 10;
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

class Robot {
 public:
  Robot(gz::transport::Node &node, const std::string &prefix)
      : wheels(node.Advertise<gz::msgs::Twist>(prefix + "/cmd_vel")),
        commands(node, prefix + "/cmd_vel"),
        odometry(node, prefix + "/odom"),
        truth(node, prefix + "/ground_truth"),
        scans(node, prefix + "/scan"),
        contacts(node, prefix + "/contacts") {}

  void command(double linear, double angular) {
    gz::msgs::Twist twist;
    twist.mutable_linear()->set_x(linear);
    twist.mutable_angular()->set_z(angular);
    wheels.Publish(twist);
    // Delivery takes another thread, which must not race the physics.
    commands.await_count(++sent);
  }

  void report(FILE *out, long time, bool has_scan) {
    const auto wheel_odometry = odometry.since(time);
    std::fputs("{", out);
    print(out, "odometry", wheel_odometry);
    print(out, "truth", truth.since(time));
    if (has_scan) print(out, scans.since(time));
    const auto &twist = wheel_odometry.twist();
    std::fprintf(out, R"("velocity": [%.6f, %.6f], )", twist.linear().x(), twist.angular().z());
    std::fprintf(out, "\"touches\": %ld, \"milliseconds\": %ld}\n", contacts.received(), time);
  }

 private:
  gz::transport::Node::Publisher wheels;
  Topic<gz::msgs::Twist> commands;
  Topic<gz::msgs::Odometry> odometry, truth;
  Topic<gz::msgs::LaserScan> scans;
  Topic<gz::msgs::Contacts> contacts;
  long sent = 0;
};

template <typename Value> Value read() {
  Value value;
  if (!(std::cin >> value)) fail("a command is incomplete");
  return value;
}

// The world carries it out in its next step.
template <typename Message> void request(gz::transport::Node &node, const std::string &service, const Message &message) {
  gz::msgs::Boolean reply;
  bool accepted = false;
  if (!node.Request("/world/clearway/" + service, message, 10000, reply, accepted) || !accepted) fail(service + " is refused");
}

// The renderer starts on a thread of its own, and a frame that falls due before then is never made.
void await_sensor(gz::sim::Server &server, gz::transport::Node &node, const std::string &topic) {
  const auto deadline = std::chrono::steady_clock::now() + PATIENCE;
  std::vector<gz::transport::MessagePublisher> publishers, subscribers;
  while (!node.TopicInfo(topic, publishers, subscribers) || publishers.empty()) {
    if (std::chrono::steady_clock::now() > deadline) fail("nothing publishes " + topic);
    server.RunOnce(true);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace

int main(int count, char **arguments) {
  if (count < 5) fail("usage: gazebo WORLD.sdf SEED FRAME_PERIOD ROBOT…");
  const long frame_period = std::stol(arguments[3]);
  // Gazebo's libraries write their own remarks to standard output.
  FILE *out = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);

  gz::transport::Node node;
  std::deque<Robot> robots;
  for (int index = 4; index < count; ++index) robots.emplace_back(node, std::string("/") + arguments[index]);

  gz::sim::ServerConfig config;
  config.SetSdfFile(arguments[1]);
  config.SetSeed(std::stoul(arguments[2]));
  config.SetHeadlessRendering(true);
  config.SetUpdateRate(1e9);
  gz::sim::Server server(config);
  for (int index = 4; index < count; ++index) await_sensor(server, node, std::string("/") + arguments[index] + "/scan");

  long time = 0;
  for (std::string verb; std::cin >> verb;) {
    if (verb == "spawn") {
      gz::msgs::EntityFactory model;
      std::getline(std::cin >> std::ws, *model.mutable_sdf());
      request(node, "create", model);
    } else if (verb == "move") {
      gz::msgs::Pose pose;
      pose.set_name(read<std::string>());
      pose.mutable_position()->set_x(read<double>());
      pose.mutable_position()->set_y(read<double>());
      pose.mutable_position()->set_z(read<double>());
      pose.mutable_orientation()->set_w(1);
      request(node, "set_pose", pose);
    } else if (verb == "drive") {
      const long steps = read<long>();
      for (auto &robot : robots) {
        const double linear = read<double>(), angular = read<double>();
        robot.command(linear, angular);
      }
      if (!server.Run(true, steps, false)) fail("the world does not run");
      time += steps * STEP;
      for (auto &robot : robots) robot.report(out, time, time % frame_period == 0);
      std::fflush(out);
    } else {
      fail("cannot read the command " + verb);
    }
  }
  // Nothing needs saving, and the renderer is slow to take apart.
  _exit(0);
}
