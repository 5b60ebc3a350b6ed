//! Symmetric systems whose 2 × 2 blocks lie within two places of the diagonal, solved in linear time.

use nalgebra::{Matrix2, Vector2};

#[derive(Clone, Debug)]
pub struct Pentadiagonal {
    /// For each row of blocks: the one on the diagonal, and those one and two places to its left.
    pub rows: Vec<[Matrix2<f64>; 3]>,
}

impl Pentadiagonal {
    pub fn zeros(count: usize) -> Self {
        Self { rows: vec![[Matrix2::zeros(); 3]; count] }
    }

    /// By block LDLᵀ. `None` if the matrix is singular.
    pub fn solve(mut self, right: &[Vector2<f64>]) -> Option<Vec<Vector2<f64>>> {
        // Each row becomes D's inverse and L's two blocks.
        let (rows, mut solution) = (&mut self.rows, right.to_vec());
        for index in 0..rows.len() {
            let [mut diagonal, mut near, far] = rows[index];
            if index >= 2 {
                rows[index][2] = far * rows[index - 2][0];
                near -= far * rows[index - 1][1].transpose();
                diagonal -= rows[index][2] * far.transpose();
            }
            if index >= 1 {
                rows[index][1] = near * rows[index - 1][0];
                diagonal -= rows[index][1] * near.transpose();
            }
            rows[index][0] = diagonal.try_inverse()?;
            for back in 1..=index.min(2) {
                solution[index] = solution[index] - rows[index][back] * solution[index - back];
            }
        }
        for index in (0..rows.len()).rev() {
            solution[index] = rows[index][0] * solution[index];
            for ahead in 1..=(rows.len() - 1 - index).min(2) {
                solution[index] =
                    solution[index] - rows[index + ahead][ahead].tr_mul(&solution[index + ahead]);
            }
        }
        Some(solution)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn it_agrees_with_a_dense_solver() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in 1..12 {
            let is_in_band =
                |row: usize, column: usize| (0..=2).contains(&(row / 2).wrapping_sub(column / 2));
            let lower = DMatrix::from_fn(2 * count, 2 * count, |row, column| {
                f64::from(is_in_band(row, column)) * (rng.f64() - 0.5)
            });
            let dense = &lower * lower.transpose() + DMatrix::identity(2 * count, 2 * count) * 0.01;
            let block = |row: usize, back: usize| {
                dense.fixed_view::<2, 2>(2 * row, 2 * row.saturating_sub(back)).into_owned()
            };
            let banded = Pentadiagonal {
                rows: (0..count).map(|row| [0, 1, 2].map(|back| block(row, back))).collect(),
            };
            let right: Vec<_> = (0..count).map(|_| Vector2::new(rng.f64(), rng.f64())).collect();
            let flat =
                |blocks: &[Vector2<f64>]| DVector::from_iterator(2 * count, blocks.iter().flatten().copied());
            let expected = dense.clone().cholesky().unwrap().solve(&flat(&right));
            assert!((flat(&banded.solve(&right).unwrap()) - expected).norm() < 1e-8);
        }
    }
}
