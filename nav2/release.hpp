// All that differs between Nav2's releases, which their headers tell apart.
#pragma once

#include <memory>
#include <string>

#include "clearway.h"
#include "nav2_costmap_2d/costmap_2d_ros.hpp"

#if __has_include("nav2_core/planner_exceptions.hpp")
#include "nav2_core/controller_exceptions.hpp"
#include "nav2_core/planner_exceptions.hpp"
#else
#define CLEARWAY_HUMBLE
#include "nav2_core/exceptions.hpp"
#endif
#if __has_include("nav2_ros_common/lifecycle_node.hpp")
#define CLEARWAY_LYRICAL
#endif

namespace clearway {

#ifdef CLEARWAY_LYRICAL
using Server = nav2::LifecycleNode;
using Transforms = nav2::TransformBuffer::SharedPtr;
#else
using Server = rclcpp_lifecycle::LifecycleNode;
using Transforms = std::shared_ptr<tf2_ros::Buffer>;
#endif
using Costmap = nav2_costmap_2d::Costmap2DROS;

// Newer layers take a relative topic to be in the robot's namespace, and older ones in the costmap's.
template <class Layer = nav2_costmap_2d::Layer, class = void>
constexpr bool uses_parent_namespace = false;
template <class Layer>
constexpr bool uses_parent_namespace<Layer, std::void_t<decltype(&Layer::joinWithParentNamespace)>> = true;

// Throws a failure as the exception that gives it its error code.
template <class Otherwise>
void check_as(const ClearwayResult& result) {
  switch (result.code) {
    case CLEARWAY_CODE_OK: return;
#ifndef CLEARWAY_HUMBLE
    case CLEARWAY_CODE_CANCELLED: throw nav2_core::PlannerCancelled(result.message);
    case CLEARWAY_CODE_START_OUTSIDE_MAP: throw nav2_core::StartOutsideMapBounds(result.message);
    case CLEARWAY_CODE_GOAL_OUTSIDE_MAP: throw nav2_core::GoalOutsideMapBounds(result.message);
    case CLEARWAY_CODE_GOAL_OCCUPIED: throw nav2_core::GoalOccupied(result.message);
    case CLEARWAY_CODE_TIMEOUT: throw nav2_core::PlannerTimedOut(result.message);
    case CLEARWAY_CODE_NO_VALID_PATH: throw nav2_core::NoValidPathCouldBeFound(result.message);
    case CLEARWAY_CODE_INVALID_PATH: throw nav2_core::InvalidPath(result.message);
    case CLEARWAY_CODE_FAILED_TO_MAKE_PROGRESS: throw nav2_core::FailedToMakeProgress(result.message);
#endif
    default: throw Otherwise(result.message);
  }
}

#ifdef CLEARWAY_HUMBLE
using ControllerError = nav2_core::PlannerException;
using TransformError = nav2_core::PlannerException;
using StaleCostmap = nav2_core::PlannerException;
#else
using ControllerError = nav2_core::ControllerException;
using TransformError = nav2_core::ControllerTFError;
using StaleCostmap = nav2_core::PlannerTimedOut;
#endif

}  // namespace clearway
