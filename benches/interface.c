// Times plans through the C interface, each with the copy of the costmap that Nav2's plugin makes first.
//
// Its arguments are settings: a name, a value, and so on. It reads the grid's width, height and resolution, the footprint's
// count and corners, a newline, the cells as bytes, and then sx sy gx gy for each trip. It prints seconds for each.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "clearway.h"

enum { MOST_CORNERS = 16 };

static void require(bool condition, const char *complaint) {
  if (!condition) {
    fprintf(stderr, "%s\n", complaint);
    exit(EXIT_FAILURE);
  }
}

static void check(ClearwayResult result) { require(result.code == CLEARWAY_CODE_OK, result.message); }

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static ClearwayCostmap read_costmap(void) {
  static ClearwayPoint corners[MOST_CORNERS];
  ClearwayCostmap map = {.footprint = corners, .radius = 0.22};
  require(scanf("%u %u %f %zu", &map.grid.width, &map.grid.height, &map.grid.resolution, &map.footprint_count) == 4 &&
              map.footprint_count <= MOST_CORNERS,
          "bad header");
  for (size_t i = 0; i < map.footprint_count; i++) require(scanf("%lf %lf", &corners[i].x, &corners[i].y) == 2, "bad corner");
  size_t count = (size_t)map.grid.width * map.grid.height;
  uint8_t *cells = malloc(count);
  require(cells && getchar() == '\n' && fread(cells, 1, count, stdin) == count, "bad cells");
  map.grid.cells = cells;
  return map;
}

int main(int count, char **words) {
  ClearwaySetting settings[count];
  for (int i = 0; i < count / 2; i++) settings[i] = (ClearwaySetting){words[2 * i + 1], words[2 * i + 2]};
  ClearwayCostmap costmap = read_costmap();
  ClearwayPlanner *planner;
  check(clearway_planner_create("bench", (ClearwaySettings){settings, count / 2}, false, (ClearwayCallbacks){0}, &planner));

  ClearwayRequest request = {0};
  while (scanf("%lf %lf %lf %lf", &request.start.x, &request.start.y, &request.goal.x, &request.goal.y) == 4) {
    ClearwayPlan *plan;
    double began = now();
    check(clearway_planner_set_costmap(planner, &costmap, false, false));
    check(clearway_planner_plan(planner, &request, &plan));
    printf("%.7f\n", now() - began);
    clearway_plan_destroy(plan);
  }
  clearway_planner_destroy(planner);
  return EXIT_SUCCESS;
}
