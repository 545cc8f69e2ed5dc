//! Gauss-Jordan elimination for the small normal equations of least-squares fits.

use std::ops::{Div, Mul, Sub};

/// Solves `matrix` × x = `values`, and leaves x in `values`.
///
/// The matrix must be positive definite, so that no pivoting is needed. It is overwritten. Complex
/// values solve for both coordinates of a point at once.
///
/// ```
/// let (mut matrix, mut values) = ([[2.0, 1.0], [1.0, 3.0]], [4.0f32, 7.0]);
/// shapekin_geometry::solve_positive_definite(&mut matrix, &mut values);
/// assert_eq!(values, [1.0, 2.0]);
/// ```
#[inline(always)]
pub fn solve_positive_definite<T, const N: usize>(matrix: &mut [[f32; N]; N], values: &mut [T; N])
where
    T: Copy + Sub<Output = T> + Mul<f32, Output = T> + Div<f32, Output = T>,
{
    for k in 0..N {
        let (pivot_row, pivot_value) = (matrix[k], values[k]);
        for row in (0..N).filter(|&row| row != k) {
            let multiple = matrix[row][k] / pivot_row[k];
            for (entry, pivot_entry) in matrix[row].iter_mut().zip(pivot_row) {
                *entry -= multiple * pivot_entry;
            }
            values[row] = values[row] - pivot_value * multiple;
        }
    }
    for (k, value) in values.iter_mut().enumerate() {
        *value = *value / matrix[k][k];
    }
}
