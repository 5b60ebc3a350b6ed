// Plans round a wall, through the C interface. From the top of the checkout:
//
//     cargo build --release -p clearway-ffi
//     cc -Iffi examples/plan.c target/release/libclearway_ffi.a -lm -lpthread -ldl -o plan && ./plan

#include <stdio.h>
#include <stdlib.h>

#include "clearway.h"

enum { WIDTH = 200, HEIGHT = 120, OBSTACLE = 254 };

static void check(ClearwayResult result) {
  if (result.code != CLEARWAY_CODE_OK) {
    fprintf(stderr, "%s\n", result.message);
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  static uint8_t cells[HEIGHT][WIDTH];
  for (int y = 0; y < 80; y++) cells[y][100] = OBSTACLE;
  ClearwayCostmap costmap = {
      .grid = {.width = WIDTH, .height = HEIGHT, .resolution = 0.05f, .cells = &cells[0][0]}, .radius = 0.22};
  ClearwaySetting settings[] = {{"example.robot.max_speed", "1.0"}};
  ClearwayRequest request = {.start = {1, 1, 0}, .goal = {9, 1, 0}};

  ClearwayPlanner *planner;
  ClearwayPlan *plan;
  check(clearway_planner_create("example", (ClearwaySettings){settings, 1}, false, (ClearwayCallbacks){0}, &planner));
  check(clearway_planner_set_costmap(planner, &costmap, false, false));
  check(clearway_planner_plan(planner, &request, &plan));
  printf("%.1f m in %zu waypoints, never nearer an obstacle than %.2f m\n", plan->length, plan->count,
         plan->min_clearance);
  clearway_plan_destroy(plan);
  clearway_planner_destroy(planner);
  return EXIT_SUCCESS;
}
