// Calls every function of the C interface, well and badly. It is run under the address sanitiser.

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clearway.h"

#define REQUIRE(condition) \
  if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(EXIT_FAILURE)
#define FAILS(call, why, words) expect(__LINE__, call, CLEARWAY_CODE_##why, words)
#define OK(call) FAILS(call, OK, "")
#define SETTINGS(...) \
  (ClearwaySettings){(ClearwaySetting[]){__VA_ARGS__}, sizeof((ClearwaySetting[]){__VA_ARGS__}) / sizeof(ClearwaySetting)}

enum { WIDTH = 200, HEIGHT = 120, BEAMS = 360 };

typedef struct {
  int parameters, warnings, sources;
  size_t waypoints;
  double limit;
} Heard;

static uint8_t cells[HEIGHT][WIDTH];
static const ClearwayCostmap COSTMAP = {{WIDTH, HEIGHT, 0.05f, {0, 0, 0}, &cells[0][0]}, NULL, 0, 0.22};
static const ClearwayRequest REQUEST = {.start = {1, 1, 0}, .goal = {9, 1, NAN}};
static const ClearwaySettings NONE = {NULL, 0};

static void expect(int line, ClearwayResult result, ClearwayCode code, const char *words) {
  if (result.code != code || !strstr(result.message, words)) {
    fprintf(stderr, "line %d: code %d: %s\n", line, result.code, result.message);
    exit(EXIT_FAILURE);
  }
}

static void on_parameter(void *heard, const ClearwayParameter *parameter) {
  ((Heard *)heard)->parameters += !strcmp(parameter->name, "robot.max_speed") && parameter->number == 1.5;
}
static void on_log(void *heard, bool is_warning, const char *text) {
  ((Heard *)heard)->warnings += is_warning && strstr(text, "max_sped");
}
static void on_limit(void *heard, double limit) { ((Heard *)heard)->limit = limit; }
static void on_plan(void *heard, const ClearwayPlan *plan) { ((Heard *)heard)->waypoints = plan->count; }
static void on_source(void *heard, size_t source, const char *topic, bool is_cloud) {
  ((Heard *)heard)->sources += !strcmp(topic, source ? "points" : "scan") && is_cloud == (source == 1);
}
static bool is_cancelled(void *polls) { return --*(int *)polls < 0; }

static ClearwayCallbacks callbacks(Heard *heard) {
  return (ClearwayCallbacks){heard, on_log, on_limit, on_plan, on_source};
}

static int count_threads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static ClearwayPlan *plan_and_govern(void) {
  Heard heard = {0};
  ClearwayPlanner *planner;
  ClearwayPlan *plan;
  OK(clearway_planner_create("P", SETTINGS({"P.max_sped", "1"}, {"P.node.wait", "0"}), true, callbacks(&heard), &planner));
  OK(clearway_planner_set_controller(
      planner, SETTINGS({"FollowPath.plugin", "nav2::MPPIController"}, {"FollowPath.vx_max", "0.5"})));
  FAILS(clearway_planner_plan(planner, &REQUEST, &plan), TIMEOUT, "no_map");
  OK(clearway_planner_set_costmap(planner, &COSTMAP, true, false));
  FAILS(clearway_planner_plan(planner, &REQUEST, &plan), TIMEOUT, "no_mask");
  OK(clearway_planner_set_mask(planner, &(ClearwayMask){COSTMAP.grid, false, 0, 0, 1}));
  OK(clearway_planner_on_costmap_update(planner, 100));
  OK(clearway_planner_on_action(planner, "navigate_to_pose", true));
  OK(clearway_planner_tick(planner, 100, &REQUEST.start, 100));
  OK(clearway_planner_plan(planner, &REQUEST, &plan));
  REQUIRE(heard.warnings == 1 && heard.waypoints == plan->count && plan->min_clearance >= 0.32);

  OK(clearway_planner_tick(planner, 101, &(ClearwayPose){8.9, 1, 0}, 101));
  OK(clearway_planner_tick(planner, 102, NULL, 0));
  REQUIRE(heard.limit == 0.2);
  OK(clearway_planner_on_speed_limit(planner, 80, true));
  OK(clearway_planner_stop(planner));
  REQUIRE(heard.limit == 0.4 && heard.waypoints == 0);
  clearway_planner_destroy(planner);
  return plan;
}

static void refuse_and_recover(void) {
  ClearwayPlanner *planner;
  ClearwayPlan *plan;
  const ClearwayCallbacks silent = {0};
  FAILS(clearway_planner_create(NULL, NONE, false, silent, &planner), BAD_ARGUMENT, "name is null");
  FAILS(clearway_planner_create("P", NONE, false, silent, NULL), BAD_ARGUMENT, "planner is null");
  FAILS(clearway_planner_create("P", SETTINGS({"panic", ""}), false, silent, &planner), INTERNAL_ERROR, "provoked");
  OK(clearway_planner_create("P", NONE, false, silent, &planner));
  OK(clearway_planner_set_costmap(planner, &COSTMAP, false, false));

  FAILS(clearway_planner_set_parameters(planner, SETTINGS({"panic", ""})), INTERNAL_ERROR, "provoked");
  FAILS(clearway_planner_set_parameters(planner, SETTINGS({"path.spacing", "\xff"})), BAD_ARGUMENT, "UTF-8");
  FAILS(clearway_planner_set_parameters(planner, SETTINGS({"path.spacing", "-1"})), BAD_ARGUMENT, "from 0.005");
  FAILS(clearway_planner_set_parameters(planner, (ClearwaySettings){NULL, 1}), BAD_ARGUMENT, "null");
  char long_name[3000] = {0};
  memset(long_name, 'x', sizeof long_name - 1);
  FAILS(clearway_planner_set_parameters(planner, SETTINGS({long_name, ""})), BAD_ARGUMENT, "no parameter");
  FAILS(clearway_planner_set_costmap(planner, &(ClearwayCostmap){.grid = {1, 1, NAN}}, false, false), BAD_ARGUMENT, "");
  FAILS(clearway_planner_set_costmap(planner, &(ClearwayCostmap){.grid = {1, 1, 1}}, false, false), BAD_ARGUMENT, "cells");
  FAILS(clearway_planner_set_mask(planner, &(ClearwayMask){COSTMAP.grid, true, 7, 0, 1}), BAD_ARGUMENT, "type 7");
  FAILS(clearway_planner_on_action(planner, "dance", true), BAD_ARGUMENT, "no such action");
  FAILS(clearway_planner_tick(planner, NAN, NULL, 0), BAD_ARGUMENT, "no time");
  FAILS(clearway_planner_plan(NULL, &REQUEST, &plan), BAD_ARGUMENT, "planner is null");
  FAILS(clearway_planner_plan(planner, NULL, &plan), BAD_ARGUMENT, "request is null");
  FAILS(clearway_planner_plan(planner, &(ClearwayRequest){.start = {1, 1, 0}, .goal = {99, 1, 0}}, &plan),
        GOAL_OUTSIDE_MAP, "outside");

  // Long enough to be cancelled in its midst, as well as before it.
  static ClearwayPoint via[4000];
  for (int index = 0; index < 4000; index++) via[index] = (ClearwayPoint){index % 2 ? 1 : 9, 1 + index % 5};
  for (int patience = 0; patience < 2; patience++) {
    int polls = patience;
    const ClearwayRequest request = {REQUEST.start, REQUEST.goal, via, 4000, false, is_cancelled, &polls};
    FAILS(clearway_planner_plan(planner, &request, &plan), CANCELLED, "cancelled");
  }
  OK(clearway_planner_set_parameters(planner, SETTINGS({"path.spacing", "1"})));
  OK(clearway_planner_plan(planner, &REQUEST, &plan));
  REQUIRE(plan->count < 20 && !strcmp(plan->status, "ok"));
  clearway_plan_destroy(plan);
  clearway_planner_destroy(planner);
}

static void drive(const ClearwayPlan *plan) {
  Heard heard = {0};
  ClearwayController *controller;
  const ClearwaySettings costmap = SETTINGS({"plugins", "layer"}, {"layer.observation_sources", "scan points"},
                                            {"layer.points.data_type", "PointCloud2"});
  FAILS(clearway_controller_create("C", NONE, costmap, callbacks(&heard), &controller), BAD_ARGUMENT, "robot.max_speed");
  OK(clearway_controller_create("C", SETTINGS({"C.robot.max_speed", "1"}), costmap, callbacks(&heard), &controller));
  REQUIRE(heard.sources == 2);
  FAILS(clearway_controller_set_parameters(controller, SETTINGS({"panic", ""})), INTERNAL_ERROR, "provoked");
  OK(clearway_controller_set_parameters(controller, SETTINGS({"robot.max_accel", "2"})));
  FAILS(clearway_controller_set_path(controller, NULL, 0), INVALID_PATH, "empty");
  OK(clearway_controller_on_plan(controller, plan->waypoints, plan->count));
  OK(clearway_controller_set_path(controller, (ClearwayPose[]){REQUEST.start, REQUEST.goal}, 2));
  OK(clearway_controller_set_speed_limit(controller, 0.3, false));

  float ranges[BEAMS];
  for (int beam = 0; beam < BEAMS; beam++) ranges[beam] = INFINITY;
  ClearwayStep step = {100, REQUEST.start, 0, COSTMAP, REQUEST.start, 0.25, 0.25};
  ClearwayVelocity command = {0, 0};
  bool has_stopped = false;
  for (int count = 0; !has_stopped; count++, step.now += 0.05) {
    const ClearwaySensor lidar = {0, "lidar", step.now, {0, 0, 0.2}, {0, 0, 0, 1}};
    const ClearwaySensor camera = {1, "camera", step.now, {0, 0, 0.2}, {0, 0, 0, 1}};
    OK(clearway_controller_on_odometry(controller, step.now, step.now, command));
    OK(clearway_controller_on_scan(controller, &lidar, &(ClearwayScan){0, 2 * M_PI / BEAMS, 0, 0.1, 8, ranges, BEAMS}));
    OK(clearway_controller_on_cloud(controller, &camera, (float[]){5, 3, 0, 5, -3, 0}, 2));
    OK(clearway_controller_step(controller, &step, &command));
    step.robot_in_costmap.x = step.robot.x += 0.05 * command.linear;
    REQUIRE(count < 100 && (count != 20 || command.linear == 0.3));
    if (count >= 20) OK(clearway_controller_cancel(controller, &has_stopped));
  }
  OK(clearway_controller_reset(controller));
  FAILS(clearway_controller_on_scan(controller, NULL, NULL), BAD_ARGUMENT, "null");
  FAILS(clearway_controller_step(controller, NULL, &command), BAD_ARGUMENT, "step is null");
  clearway_controller_destroy(controller);
}

int main(void) {
  Heard heard = {0};
  OK(clearway_list_parameters(false, on_parameter, &heard));
  OK(clearway_list_parameters(true, on_parameter, &heard));
  REQUIRE(heard.parameters == 2);
  FAILS(clearway_list_parameters(true, NULL, NULL), BAD_ARGUMENT, "null");
  refuse_and_recover();
  for (int round = 0; round < 20; round++) {
    ClearwayPlan *plan = plan_and_govern();
    drive(plan);
    clearway_plan_destroy(plan);
  }
  clearway_plan_destroy(NULL);
  clearway_planner_destroy(NULL);
  clearway_controller_destroy(NULL);
  // The kernel lists a thread for a moment after it has been joined.
  for (int tries = 0; tries < 1000 && count_threads() > 1; tries++) usleep(10000);
  REQUIRE(count_threads() == 1);
  return EXIT_SUCCESS;
}
