//! Under a narrow kernel, far rows hardly interact. A working set can then be much larger than one
//! tile: it is cut into parts of near rows, which are optimised side by side.
//!
//! The steps of the parts are added up, as in parallel block minimisation (Hsieh, Si and Dhillon,
//! 2017). Where they prove to overshoot, they are shortened and the next round has fewer parts.
//! The number of parts depends on the data alone, never on the number of threads.

/// The variables in a part.
pub(super) const PART_SIZE: usize = 1024;
const MOST_PARTS: usize = 64;
/// Steps are shortened when the best length is under this share of theirs.
const OVERSHOOT: f64 = 0.6;
/// There may be more parts while the best length is at least this share.
const HARMLESS: f64 = 0.8;

/// How many parts the next working set may have.
pub(super) struct Split {
    allowed: usize,
}

impl Default for Split {
    fn default() -> Self {
        Self { allowed: 2 }
    }
}

impl Split {
    /// One, or an even number, which threads share without a part left over.
    pub(super) fn allowed(&self) -> usize {
        if self.allowed > 1 { self.allowed.next_multiple_of(2) } else { 1 }
    }

    /// Learns from a round of `parts` parts, whose steps would best be `best` times as long.
    /// Returns the factor to shorten them by, if they need one.
    pub(super) fn learn(&mut self, parts: usize, best: f64) -> Option<f64> {
        if parts > 1 && best < OVERSHOOT {
            // Far back, since it takes rounds of few parts to even out the levels between regions.
            self.allowed = parts / 4;
            return Some(best.max(0.0));
        }
        if parts == 1 || best >= HARMLESS {
            self.allowed = self.allowed.max(parts + parts.div_ceil(4)).min(MOST_PARTS);
        } else {
            self.allowed = parts - 2;
        }
        None
    }

    /// The parts are each at their optimum, and only one set can even out their levels.
    pub(super) fn join(&mut self) {
        self.allowed = 1;
    }
}
