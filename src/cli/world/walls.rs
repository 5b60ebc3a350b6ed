//! Occupied cells as few rectangles, since Gazebo slows with every box.

use crate::geometry::Aabb;
use crate::map::OccupancyGrid;

/// Rectangles, in cells, whose union is exactly the cells of at least `threshold`. They may overlap.
pub fn merge(grid: &OccupancyGrid, threshold: i64) -> Vec<Aabb> {
    let (width, height) = (grid.frame().width() as usize, grid.frame().height() as usize);
    let is_wall = |x: usize, y: usize| i64::from(grid.data()[y * width + x]) >= threshold;
    let mut covered = vec![false; width * height];
    let mut rectangles = Vec::new();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        if covered[y * width + x] || !is_wall(x, y) {
            continue;
        }
        // Of the rectangles with a corner here, the one that covers most cells for the first time.
        let (mut right, mut fresh_in_column) = (width, Vec::new());
        let mut best = (0, x, y);
        for top in (y..height).take_while(|&top| is_wall(x, top)) {
            right = (x..right).find(|&column| !is_wall(column, top)).unwrap_or(right);
            fresh_in_column.resize(right - x, 0);
            for (fresh, &is_covered) in fresh_in_column.iter_mut().zip(&covered[top * width + x..]) {
                *fresh += usize::from(!is_covered);
            }
            best = best.max((fresh_in_column.iter().sum(), right, top + 1));
        }
        let (_, right, top) = best;
        (y..top).for_each(|row| covered[row * width..][x..right].fill(true));
        rectangles.push(Aabb::of_cells(x as i32..right as i32, y as i32..top as i32));
    }
    rectangles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;
    use crate::map::{Cell, Frame};

    const SIDE: i32 = 30;

    fn cells() -> impl Iterator<Item = Cell> {
        (0..SIDE * SIDE).map(|index| Cell::new(index % SIDE, index / SIDE))
    }

    fn grid(value: impl FnMut(Cell) -> i8) -> OccupancyGrid {
        let frame = Frame::new(SIDE as u64, SIDE as u64, 0.05, Point::default(), 0.0).unwrap();
        OccupancyGrid::new(frame, cells().map(value).collect()).unwrap()
    }

    #[test]
    fn rectangles_cover_exactly_the_occupied_cells() {
        let mut random = fastrand::Rng::with_seed(1);
        for density in 0..=20 {
            let grid = grid(|_| if random.u8(..20) < density { 65 } else { [-1, 0, 64][random.usize(..3)] });
            let rectangles = merge(&grid, 65);
            for cell in cells() {
                let is_covered =
                    rectangles.iter().any(|rectangle| rectangle.distance_squared(cell.centre()) == 0.0);
                assert_eq!(is_covered, grid.get(cell) == Some(65), "{cell:?} at density {density}");
            }
        }
    }

    #[test]
    fn a_room_takes_four_and_a_cross_two() {
        let count = |is_wall: fn(i32) -> bool| {
            merge(&grid(|cell| if is_wall(cell.x) || is_wall(cell.y) { 100 } else { 0 }), 65).len()
        };
        assert_eq!(count(|at| !(2..SIDE - 2).contains(&at)), 4);
        assert_eq!(count(|at| (10..13).contains(&at)), 2);
    }
}
