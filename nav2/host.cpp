#include "host.hpp"

#include <algorithm>

namespace clearway {
namespace {

rclcpp::Node::SharedPtr own_node(Server& server, std::string plugin) {
  std::replace(plugin.begin(), plugin.end(), '.', '_');
  const std::string name = std::string(server.get_name()) + "_" + plugin, space = server.get_namespace();
  // The first rule wins, so it keeps its own name and gets the server's other remappings.
  std::vector<std::string> arguments{"--ros-args", "-r", "__node:=" + name, "-r", "__ns:=" + space, "--"};
  const auto& inherited = server.get_node_options().arguments();
  arguments.insert(arguments.end(), inherited.begin(), inherited.end());
  auto options = rclcpp::NodeOptions().context(server.get_node_base_interface()->get_context());
  options.arguments(arguments).start_parameter_services(false).start_parameter_event_publisher(false);
  options.append_parameter_override("use_sim_time", false).enable_rosout(false);
  return std::make_shared<rclcpp::Node>(name, space, options);
}

rclcpp::ParameterValue default_of(const ClearwayParameter& parameter) {
  switch (parameter.kind) {
    case CLEARWAY_TYPE_BOOL: return rclcpp::ParameterValue(parameter.number != 0);
    case CLEARWAY_TYPE_INTEGER: return rclcpp::ParameterValue(static_cast<int64_t>(parameter.number));
    case CLEARWAY_TYPE_NUMBER: return rclcpp::ParameterValue(parameter.number);
    default: return rclcpp::ParameterValue(std::string(parameter.text));
  }
}

using Declarations = std::vector<std::pair<rcl_interfaces::msg::ParameterDescriptor, rclcpp::ParameterValue>>;

void add_declaration(void* declarations, const ClearwayParameter* parameter) {
  rcl_interfaces::msg::ParameterDescriptor descriptor;
  descriptor.name = parameter->name;
  descriptor.description = parameter->meaning;
  descriptor.additional_constraints = parameter->allowed;
  // Or `max_speed: 1` would fail the whole transition.
  descriptor.dynamic_typing = true;
  static_cast<Declarations*>(declarations)->emplace_back(descriptor, default_of(*parameter));
}

}  // namespace

Host::Host(const std::shared_ptr<Server>& server, const std::string& name, Costmap& costmap)
    : node(own_node(*server, name)),
      global_frame(costmap.getGlobalFrameID()),
      base_frame(costmap.getBaseFrameID()),
      server_(server),
      prefix_(name + "."),
      costmap_namespace_(costmap.get_namespace()),
      logger_(server->get_logger()),
      clock_(server->get_clock()) {}

Settings Host::declare_parameters(bool of_controller) {
  const auto parameters = server_.lock()->get_node_parameters_interface();
  const auto& overrides = parameters->get_parameter_overrides();
  Settings settings;
  for (const auto& [name, value] : overrides) settings.set(name, value);
  Declarations declarations;
  check_as<std::runtime_error>(clearway_list_parameters(of_controller, add_declaration, &declarations));
  for (const auto& [descriptor, usual] : declarations) {
    // Parameters outlive a cleanup, with the values that they have been given since.
    const auto name = prefix_ + descriptor.name;
    if (!parameters->has_parameter(name)) parameters->declare_parameter(name, usual, descriptor);
    const auto value = parameters->get_parameter(name).get_parameter_value();
    if (value != usual || overrides.count(name)) settings.set(name, value);
  }
  return settings;
}

void Host::start(Setter set) {
  on_set_ = server_.lock()->add_on_set_parameters_callback([this, set](const std::vector<rclcpp::Parameter>& all) {
    rcl_interfaces::msg::SetParametersResult verdict;
    Settings changes;
    for (const auto& parameter : all) {
      const auto& name = parameter.get_name();
      if (name.rfind(prefix_, 0) != 0) continue;
      if (parameter.get_type() == rclcpp::PARAMETER_NOT_SET) return verdict.set__reason(name + " needs a value");
      changes.set(name.substr(prefix_.size()), parameter.get_parameter_value());
    }
    const auto result = changes.view().count ? set(changes.view()) : ClearwayResult{};
    return verdict.set__successful(result.code == CLEARWAY_CODE_OK).set__reason(result.message);
  });
  rclcpp::ExecutorOptions options;
  options.context = node->get_node_base_interface()->get_context();
  executor_ = std::make_unique<rclcpp::executors::SingleThreadedExecutor>(options);
  executor_->add_node(node);
  thread_ = std::thread([this, context = options.context] {
    while (!is_stopping_ && rclcpp::ok(context)) {
      try {
        executor_->spin_once(std::chrono::milliseconds(100));
      } catch (const std::exception& error) {
        if (rclcpp::ok(context)) complain(error.what());
      }
    }
  });
}

void Host::stop() {
  on_set_.reset();
  is_stopping_ = true;
  if (thread_.joinable()) thread_.join();
  executor_.reset();
}

std::string Host::layer_topic(const std::string& topic) const {
  return uses_parent_namespace<> || topic.rfind('/', 0) == 0 ? topic : costmap_namespace_ + "/" + topic;
}

std_msgs::msg::Header Host::header(const std::string& frame) const {
  return std_msgs::msg::Header().set__stamp(clock_->now()).set__frame_id(frame);
}

void Host::log(bool is_warning, const char* text) const {
  if (is_warning) {
    RCLCPP_WARN(logger_, "%s", text);
  } else {
    RCLCPP_INFO(logger_, "%s", text);
  }
}

void Host::report(const ClearwayResult& result) {
  if (result.code != CLEARWAY_CODE_OK) complain(result.message);
}

void Host::complain(const std::string& text) {
  const std::lock_guard lock(complaint_mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(complaint_, text) == text && now - complained_ < std::chrono::seconds(10)) return;
  complained_ = now;
  log(true, text.c_str());
}

}  // namespace clearway
