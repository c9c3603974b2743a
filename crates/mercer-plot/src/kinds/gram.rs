//! The matrix of kernel values, with similar rows together.

use mercer::{Error, Kernel, Label, Result, Samples, Target};

use super::heat_map::{HeatMap, Side};
use crate::draw::colour::{self, WHITE};
use crate::draw::{Axis, Canvas, Stroke, words};
use crate::picture::Picture;
use crate::shown::random_rows;
use crate::subject::Subject;

/// With more, a cell would be smaller than a few pixels.
const MOST_ROWS: usize = 150;

/// The Gram matrix of the model's kernel.
pub fn gram(subject: &Subject) -> Result<Picture> {
    let Subject { model, samples, truth, first_row, seed, .. } = subject;
    kernel_gram(model.kernel(), samples, truth, *first_row, *seed)
}

/// The Gram matrix of `kernel` on `samples`, sorted by `truth` if there is one. `first_row` is what
/// the user calls the first row.
pub fn kernel_gram(
    kernel: &Kernel,
    samples: &Samples,
    truth: &Target,
    first_row: usize,
    seed: u64,
) -> Result<Picture> {
    let (keys, order) = match truth {
        Target::Classes(labels) => {
            (labels.indices().iter().map(|&class| class.into()).collect(), "rows, by class")
        }
        Target::Values(values) => (
            (0..values.rows()).map(|row| values.row(row).get(0)).collect(),
            "rows, by rising target",
        ),
        _ => (vec![0.0; samples.rows()], "rows"),
    };
    if samples.rows() == 0 || keys.len() != samples.rows() {
        return Err(Error::Data(
            "give some rows to draw, and one target for each or none at all".into(),
        ));
    }
    let mut rows = random_rows(samples.rows(), MOST_ROWS, seed);
    rows.sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]).then(a.cmp(&b)));

    let (values, count) = (kernel_values(kernel, samples, &rows)?, rows.len());
    let labels = labels(truth, &rows, &keys, first_row);
    let side = Side { title: order.into(), labels, cells: count };
    let (low, high, is_cut) = range(&values, count);
    let mut caption = format!("Each cell is k(x, z) for two of {} rows", words::grouped(count));
    if count < samples.rows() {
        caption += &format!(", drawn at random from {}", words::grouped(samples.rows()));
    }
    caption += if is_cut {
        ". The colour scale is clipped: its top also stands for all larger values."
    } else {
        "."
    };
    let title = format!("Kernel matrix: {}", words::brief(&kernel.outline()));
    let mut canvas = Canvas::new(680.0, 520.0, &title, &caption);
    let scale = Axis::new("k(x, z)", low, high);
    let map = HeatMap {
        rows: side.clone(),
        columns: side,
        values,
        scale,
        paint: colour::of_share,
        is_square: true,
    };
    let area = map.draw(&mut canvas, |at| {
        if count <= 12 { words::number(map.values[at], 3) } else { String::new() }
    });
    if matches!(truth, Target::Classes(_)) {
        for (_, span) in &map.rows.labels[1..] {
            let (corner, stroke) =
                (map.cell(area, span.start * (count + 1)), Stroke::solid(WHITE, 1.0));
            canvas.line((corner.left, area.top), (corner.left, area.bottom()), stroke);
            canvas.line((area.left, corner.top), (area.right(), corner.top), stroke);
        }
    }
    Ok(canvas.finish())
}

fn kernel_values(kernel: &Kernel, samples: &Samples, rows: &[u32]) -> Result<Vec<f64>> {
    if *kernel != Kernel::precomputed() {
        return Ok(kernel.gram(samples.select(rows))?.to_vec());
    }
    let matrix = samples.numbers();
    if matrix.rows() != matrix.columns() {
        return Err(Error::Data(
            "a precomputed kernel matrix is square; give the training matrix".into(),
        ));
    }
    Ok(rows
        .iter()
        .flat_map(|&i| rows.iter().map(move |&j| matrix.row(i as usize).get(j as usize)))
        .collect())
}

fn labels(
    truth: &Target,
    rows: &[u32],
    keys: &[f64],
    first_row: usize,
) -> Vec<(String, std::ops::Range<usize>)> {
    let key = |at: usize| keys[rows[at] as usize];
    if let Target::Classes(labels) = truth {
        let places: Vec<usize> = (0..rows.len()).collect();
        let name = |at| Label::to_string(&labels.classes()[key(at) as usize]);
        let runs = places.chunk_by(|&a, &b| key(a) == key(b));
        return runs.map(|run| (name(run[0]), run[0]..run[0] + run.len())).collect();
    }
    let label = |at: usize| {
        if *truth == Target::None {
            (rows[at] as usize + first_row).to_string()
        } else {
            words::number(key(at), 3)
        }
    };
    (0..rows.len()).step_by(rows.len().div_ceil(12)).map(|at| (label(at), at..at + 1)).collect()
}

/// The values that the colours span, and whether some lie above. A diagonal far above the rest, as
/// string kernels have, would leave one dark colour for all else.
fn range(values: &[f64], count: usize) -> (f64, f64, bool) {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
    let usual = sorted[(sorted.len() - count) * 99 / 100];
    match () {
        () if count > 12 && usual > low && usual - low < (high - low) / 2.0 => (low, usual, true),
        () if high > low => (low, high, false),
        () => (low - 1.0, high + 1.0, false),
    }
}
