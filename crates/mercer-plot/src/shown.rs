//! Which rows a scatter shows, and their marks.

use std::collections::HashSet;

use mercer::internal::{BasisKind, Random};
use mercer::{Error, Result, Samples};

use crate::draw::{Canvas, Frame, Key, Legend, Point, words};
use crate::subject::Subject;

/// More marks than this hide one another.
pub(crate) const MOST_ROWS_SHOWN: usize = 3000;
/// However rare a class is, this many of its rows are shown.
const FEWEST_OF_A_CLASS: usize = 5;

/// The rows that get a mark.
pub(crate) struct Shown {
    pub(crate) rows: Vec<u32>,
    pub(crate) samples: Samples,
    pub(crate) is_support: Vec<bool>,
    out_of: usize,
}

impl Subject {
    /// The rows to mark, in random order so that no class hides another. With a `pair`, only theirs.
    pub(crate) fn shown(&self, pair: Option<[usize; 2]>) -> Result<Shown> {
        let class = |row: u32| self.classes.get(row as usize).map(|&class| class as usize);
        let belongs =
            |&row: &u32| pair.zip(class(row)).is_none_or(|(pair, class)| pair.contains(&class));
        let mut rows: Vec<u32> = (0..self.samples.rows() as u32).filter(belongs).collect();
        let (out_of, mut kept, mut seen) = (rows.len(), 0, vec![0; self.names.len().max(1)]);
        if rows.is_empty() {
            return Err(Error::Data(
                "no row belongs to either of those classes; name two others".into(),
            ));
        }
        Random::new(self.seed).shuffle(&mut rows);
        rows.retain(|&row| {
            let seen = &mut seen[class(row).unwrap_or(0)];
            (*seen, kept) = (*seen + 1, kept + 1);
            kept <= MOST_ROWS_SHOWN || *seen <= FEWEST_OF_A_CLASS
        });
        let (samples, basis) = (self.samples.select(&rows), self.model.support_vectors());
        // By content, since the rows need not be the training rows in their order.
        let vectors: HashSet<u64> = (0..basis.rows()).map(|row| basis.hash_row(row, 0)).collect();
        // Where every training row is in the expansion, rings would say nothing.
        let is_sparse = self.model.basis_kind() != BasisKind::TrainingRows;
        let is_support = |row| is_sparse && vectors.contains(&samples.hash_row(row, 0));
        let is_support = (0..rows.len()).map(is_support).collect();
        Ok(Shown { rows, samples, is_support, out_of })
    }
}

/// Up to `most` of `count` rows, in random order.
pub(crate) fn random_rows(count: usize, most: usize, seed: u64) -> Vec<u32> {
    let mut rows = Vec::from_iter(0..count as u32);
    Random::new(seed).shuffle(&mut rows);
    rows.truncate(most);
    rows
}

/// The sentence that a caption gets if only some of the rows are `shown`.
pub(crate) fn sample_remark(shown: usize, out_of: usize) -> String {
    if shown == out_of {
        return String::new();
    }
    let [shown, out_of] = [shown, out_of].map(words::grouped);
    format!(" A random {shown} of the {out_of} rows are shown.")
}

/// Marks shrink as they get more.
pub(crate) fn radius_for(marks: usize) -> f64 {
    (11.0 / (marks as f64).powf(0.22)).clamp(1.9, 5.0)
}

impl Shown {
    /// A sentence to add to a caption.
    pub(crate) fn remark(&self) -> String {
        sample_remark(self.rows.len(), self.out_of)
    }

    pub(crate) fn radius(&self) -> f64 {
        radius_for(self.rows.len())
    }

    /// Draws the mark of the `at`th row shown.
    pub(crate) fn mark(&self, subject: &Subject, canvas: &mut Canvas, at: usize, place: Point) {
        let class = subject.classes.get(self.rows[at] as usize).map_or(0, |&class| class as usize);
        canvas.marker(place, class, self.radius());
        if self.is_support[at] {
            canvas.ring(place, self.radius());
        }
    }

    /// Draws the mark of every row shown, at its one of `points`.
    pub(crate) fn mark_all(
        &self,
        subject: &Subject,
        canvas: &mut Canvas,
        frame: &Frame,
        points: &[Point],
    ) {
        for (at, &point) in points.iter().enumerate() {
            self.mark(subject, canvas, at, frame.place(point));
        }
    }

    /// Adds the keys of the marks to `legend`.
    pub(crate) fn explain(&self, subject: &Subject, legend: &mut Legend) {
        legend.add_classes(
            &subject.names,
            &subject.present(self.rows.iter().copied()),
            Key::Marker,
        );
        if self.is_support.contains(&true) {
            let is_approximate = subject.model.is_approximate();
            legend.add(Key::Ring, if is_approximate { "landmark" } else { "support vector" });
        }
    }
}
