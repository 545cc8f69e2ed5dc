//! Iterative elimination of the matched vertices that disagree with the rest (the paper's section
//! 2.4).
//!
//! Each round fits a similarity to the remaining pairs of vertices, and removes those that it fits
//! worst.

use shapekin_geometry::{LocalLimits, Point, Similarity};

/// The share of the pairs that one round removes.
const ELIMINATED_SHARE: f64 = 0.1;
/// The rounds of elimination. Fewer leave wrong pairs in; more throw away what tells similar shapes
/// apart.
const ROUNDS: usize = 2;
/// A pair that is this close, in radii, is never an outlier, however much closer the others are.
const INLIER_DISTANCE: f64 = 0.01;

/// What is left after the elimination.
pub struct RobustFit {
    /// For each pair, whether it was kept.
    pub inliers: Vec<bool>,
    /// The RMS distance between the inliers once aligned, over their RMS radius.
    pub residual: f64,
    /// The inliers' radius on the second outline over that on the first.
    pub scale: f64,
}

/// Sums over pairs of points, from which a fit follows at once.
#[derive(Default)]
struct Moments {
    count: f64,
    sums: (Point, Point),
    squares: (f64, f64),
    product: Point,
}

impl Moments {
    /// Adds a pair with a weight of 1, or takes it out again with a weight of −1.
    fn add(&mut self, (from, to): (Point, Point), weight: f64) {
        self.count += weight;
        self.sums = (self.sums.0 + from * weight, self.sums.1 + to * weight);
        self.squares = (
            self.squares.0 + from.norm_sqr() * weight,
            self.squares.1 + to.norm_sqr() * weight,
        );
        self.product += from.conj() * to * weight;
    }

    /// The map that matches the two sides' centres and radii and has the best rotation, and the
    /// second side's squared radius. Unlike a least-squares fit, it treats both sides alike and
    /// cannot shrink one side to improve the fit.
    fn map(&self) -> (Similarity, f64) {
        let (from, to) = (self.sums.0 / self.count, self.sums.1 / self.count);
        let spread =
            |squares: f64, centre: Point| (squares / self.count - centre.norm_sqr()).max(1e-12);
        let (first, second) = (spread(self.squares.0, from), spread(self.squares.1, to));
        let turn = self.product / self.count - from.conj() * to + 1e-30;
        let factor = turn * (second / (first * turn.norm_sqr())).sqrt();
        (
            Similarity {
                factor,
                offset: to - factor * from,
                reflected: false,
            },
            second,
        )
    }
}

/// Fits the first point of each pair to the second within the limit on rotation, leaving out the
/// outliers.
pub fn eliminate_outliers(
    pairs: &[(Point, Point)],
    reflected: bool,
    local_limits: &LocalLimits,
) -> RobustFit {
    let mirror = Similarity {
        reflected,
        ..Similarity::IDENTITY
    };
    let mut moments = Moments::default();
    for &(from, to) in pairs {
        moments.add((mirror.apply(from), to), 1.0);
    }
    let mut kept: Vec<(f64, usize)> = (0..pairs.len()).map(|pair| (0.0, pair)).collect();
    let mut rounds = ROUNDS;
    loop {
        let (map, spread) = moments.map();
        let map = local_limits.clamp_rotation(
            &mirror.then(&map),
            mirror.apply(moments.sums.0 / moments.count),
        );
        for (squared, pair) in &mut kept {
            *squared = (map.apply(pairs[*pair].0) - pairs[*pair].1).norm_sqr() / spread;
        }
        let before = kept.len();
        let to_remove = if rounds > 0 {
            (before as f64 * ELIMINATED_SHARE + 0.5) as usize
        } else {
            0
        };
        for _ in 0..to_remove {
            let worst = (0..kept.len()).fold(
                0,
                |worst, k| if kept[k].0 > kept[worst].0 { k } else { worst },
            );
            if kept[worst].0 > INLIER_DISTANCE * INLIER_DISTANCE {
                let (from, to) = pairs[kept.swap_remove(worst).1];
                moments.add((mirror.apply(from), to), -1.0);
            }
        }
        if kept.len() == before {
            let mut inliers = vec![false; pairs.len()];
            kept.iter().for_each(|&(_, pair)| inliers[pair] = true);
            let residual = (kept.iter().map(|pair| pair.0).sum::<f64>() / before as f64).sqrt();
            return RobustFit {
                inliers,
                residual,
                scale: map.factor.norm_sqr().sqrt(),
            };
        }
        rounds -= 1;
    }
}
