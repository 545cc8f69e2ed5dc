//! The prices in the warp's passes. A difference of 64 in a feature is a sine of 1, or half a
//! radius.

/// The most that a matched row costs. Lower, and wrong rows look no worse than bent ones; higher,
/// and a small blemish drags the path aside.
pub const DEAREST: i16 = 1500;

/// The cost at which a row counts half towards agreement. Higher prefers a long loose match to a
/// short exact one; lower, the reverse.
pub const HALF_AGREED: f32 = 150.0;
/// The rows of agreement that each break in a path takes away, so that scraps do not add up.
pub const BREAK: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct PassWeights {
    pub position: i16,
    pub heading: i16,
    pub bend: i16,
    /// For each step of stretch. Lower chases noise; higher cannot follow a limb that has grown.
    pub stretch: i16,
    /// For each row in a gap. Lower drops bent stretches; higher matches what is occluded.
    pub gap: i16,
    /// For each end of a gap.
    pub edge: i16,
}

impl PassWeights {
    /// A coarse matching gives only a rough pose, so this relies on the bends, which need none.
    pub const FROM_MATCHING: Self = Self {
        position: 1,
        heading: 1,
        bend: 6,
        stretch: 100,
        gap: 1200,
        edge: 1500,
    };

    /// A pose from the part index is close, and may be all that tells one arc from the next.
    pub const FROM_POSE: Self = Self {
        position: 16,
        heading: 4,
        bend: 0,
        stretch: 60,
        gap: 400,
        edge: 600,
    };

    /// For rows that are bent onto the columns. Bends are left out because they reach into gaps.
    /// The lower the `typical` cost of a row, the less it takes to tell that a stretch is a gap.
    pub fn elastic(typical: i16) -> Self {
        let gap = (200 + typical * 7 / 5).min(DEAREST + 1);
        Self {
            position: 4,
            heading: 6,
            bend: 0,
            stretch: 80,
            gap,
            edge: 2 * gap,
        }
    }
}

/// How much a row counts in the next deformation: about half at the `typical` cost, and soon
/// nothing above it. A gentler fall lets an occluder pull the outline towards itself.
#[inline(always)]
pub fn trust(cost: i16, typical: i16) -> f32 {
    let misfit = f32::from(cost) / (1.1 * f32::from(typical) + 15.0);
    1.0 / (1.0 + (misfit * misfit) * (misfit * misfit))
}
