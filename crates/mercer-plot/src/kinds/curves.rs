//! How well a classifier tells a class from the rest, at every threshold.

use mercer::internal::Task;
use mercer::{CalibrationBin, Confusion, Curves, Error, Labels, OperatingPoint, Result, Target};

use super::HEIGHT;
use crate::draw::colour::{self, INK};
use crate::draw::{Axis, Canvas, Frame, Key, Legend, Point, Stroke, words};
use crate::picture::Picture;
use crate::subject::Subject;

const WIDTH: f64 = 700.0;
const MOST_CURVES: usize = 7;
const ROWS_PER_BIN: usize = 40;
/// The z of a 95% interval.
const Z: f64 = 1.96;

/// Recall against the false positive rate, for each of `classes` or else for the usual ones.
pub fn roc(subject: &Subject, classes: &[String]) -> Result<Picture> {
    let all = ClassCurves::all(subject, classes, "ROC")?;
    let mut page = Page::new(subject, &all, "AUC", Curves::auc);
    page.legend.add(Key::Line(Stroke::DASHED), "guessing");
    let (mut canvas, frame) =
        page.begin("ROC", ["false positive rate", "recall (true positive rate)"]);
    canvas.line(frame.place((0.0, 0.0)), frame.place((1.0, 1.0)), Stroke::DASHED);
    for each in &all {
        let points = each.curves.points().iter().map(|at| (at.false_positive_rate, at.recall));
        each.draw(&mut canvas, &frame, [(0.0, 0.0)].into_iter().chain(points));
        each.mark(&mut canvas, &frame, (each.false_positive_rate, each.recall));
    }
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

/// Precision against recall, for each of `classes` or else for the usual ones.
pub fn precision_recall(subject: &Subject, classes: &[String]) -> Result<Picture> {
    let all = ClassCurves::all(subject, classes, "precision and recall")?;
    let mut page = Page::new(subject, &all, "average precision", Curves::average_precision);
    let guessing = (all.len() == 1).then(|| all[0].curves.positive_share());
    guessing.inspect(|_| page.legend.add(Key::Line(Stroke::DASHED), "guessing"));
    let (mut canvas, frame) = page.begin("Precision and recall", ["recall", "precision"]);
    if let Some(share) = guessing {
        canvas.line(frame.place((0.0, share)), frame.place((1.0, share)), Stroke::DASHED);
    }
    for each in &all {
        // In steps, whose area is the average precision. A straight line would promise too much.
        let mut reached = 0.0;
        let step = |at: &OperatingPoint| {
            [(std::mem::replace(&mut reached, at.recall), at.precision), (at.recall, at.precision)]
        };
        each.draw(&mut canvas, &frame, each.curves.points().iter().flat_map(step));
        each.mark(&mut canvas, &frame, (each.recall, each.precision));
    }
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

/// How often a class is the true one, against the probability that the model gives it.
pub fn calibration(subject: &Subject, classes: &[String]) -> Result<Picture> {
    if subject.model.task() == Task::Classify && !subject.model.has_probabilities() {
        let advice = "this model has no probabilities to check; train it again with `probability`";
        return Err(Error::Unsupported(advice.into()));
    }
    let (all, rows) = (ClassCurves::all(subject, classes, "calibration")?, subject.classes.len());
    let count = (rows / ROWS_PER_BIN).clamp(4, 20);
    let bins: Vec<_> = all.iter().filter_map(|each| each.curves.calibration(count)).collect();
    let gap = |bin: &CalibrationBin| bin.rows as f64 * (bin.predicted - bin.observed).abs();
    let gap = bins.iter().flatten().map(gap).sum::<f64>() / (rows * bins.len()) as f64;
    let caption = format!(
        "The {} rows are in up to {count} groups of similar probability, which are off by {gap:.3} on average. Each vertical line is a group's 95% confidence interval.{}",
        words::grouped(rows),
        remark(subject, &all)
    );
    let mut legend = Legend::default();
    legend.add_classes(&subject.names, &Vec::from_iter(all.iter().map(|c| c.class)), Key::Marker);
    legend.add(Key::Line(Stroke::DASHED), "calibrated");
    let titles = ["predicted probability", "observed frequency of the class"];
    let (mut canvas, frame) = Page { subject, legend, caption }.begin("Calibration", titles);
    canvas.line(frame.place((0.0, 0.0)), frame.place((1.0, 1.0)), Stroke::DASHED);
    for (each, bins) in all.iter().zip(&bins) {
        let places = || bins.iter().map(|bin| frame.place((bin.predicted, bin.observed)));
        let span = |bin: &CalibrationBin| wilson(bin).map(|y| (bin.predicted, y)).to_vec();
        let thin = Stroke::solid(colour::of_class(each.class), 0.8);
        canvas.lines(&frame.place_all(bins.iter().map(span).collect()), thin);
        canvas.lines(&[places().collect()], each.stroke());
        places().for_each(|place| canvas.marker(place, each.class, 4.0));
    }
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

/// Wilson's interval for the share of a bin's rows that are of the class.
fn wilson(bin: &CalibrationBin) -> [f64; 2] {
    let (share, rows) = (bin.observed, bin.rows as f64);
    let prior = Z * Z / rows;
    let reach = Z * ((share * (1.0 - share) + prior / 4.0) / rows).sqrt();
    [-reach, reach].map(|by| (share + prior / 2.0 + by) / (1.0 + prior))
}

/// One class against the rest, and how the model's own predictions do on it.
struct ClassCurves {
    class: usize,
    curves: Curves,
    recall: f64,
    precision: f64,
    false_positive_rate: f64,
}

impl ClassCurves {
    fn all(subject: &Subject, wanted: &[String], kind: &str) -> Result<Vec<Self>> {
        let (model, rows) = (&subject.model, subject.classes.len());
        if model.task() != Task::Classify {
            return Err(Error::Unsupported(format!(
                "a picture of {kind} needs a classifier; for this model, draw its margins"
            )));
        }
        subject.require_truth(kind)?;
        let classes = match (wanted, subject.names.len()) {
            ([], 2) => vec![1],
            ([], _) => subject.largest_classes(MOST_CURVES),
            _ => wanted.iter().map(|name| subject.find_class(name)).collect::<Result<_>>()?,
        };
        let predicted = model.predict_indices(&subject.samples)?;
        let table = Confusion::new(subject.names.len(), &subject.classes, &predicted);
        let truth = Labels::from_indices(model.classes().into(), subject.classes.clone())?;
        let truth = Target::Classes(truth);
        let of = |class: usize| {
            let (actual, right) = (table.actual(class) as f64, table.count(class, class) as f64);
            if actual == 0.0 || actual == rows as f64 {
                return Err(Error::Data(format!(
                    "a picture of {kind} needs rows of the class {:?} and rows of others; give both",
                    subject.names[class]
                )));
            }
            let given = predicted.iter().filter(|&&own| own as usize == class).count() as f64;
            Ok(Self {
                class,
                curves: Curves::of(model, &subject.samples, &truth, class)?,
                recall: right / actual,
                precision: right / given,
                false_positive_rate: (given - right) / (rows as f64 - actual),
            })
        };
        classes.into_iter().map(of).collect()
    }

    fn stroke(&self) -> Stroke {
        Stroke::solid(colour::of_class(self.class), 2.0)
    }

    /// Draws the line through `points`, without those that the eye could not tell apart.
    fn draw(&self, canvas: &mut Canvas, frame: &Frame, points: impl Iterator<Item = Point>) {
        let mut line: Vec<Point> = points.map(|point| frame.place(point)).collect();
        line.dedup_by(|next, kept| (next.0 - kept.0).hypot(next.1 - kept.1) < 0.4);
        canvas.lines(&[line], self.stroke());
    }

    /// A class that is never predicted has no precision, and so no mark.
    fn mark(&self, canvas: &mut Canvas, frame: &Frame, point: Point) {
        if !point.1.is_nan() {
            canvas.dot(frame.place(point), 4.0, colour::of_class(self.class), INK);
            canvas.ring(frame.place(point), 4.0);
        }
    }
}

struct Page<'a> {
    subject: &'a Subject,
    legend: Legend,
    caption: String,
}

impl<'a> Page<'a> {
    /// A page for curves whose `area` has this name.
    fn new(
        subject: &'a Subject,
        all: &[ClassCurves],
        name: &str,
        area: fn(&Curves) -> f64,
    ) -> Self {
        let (mut legend, rows) = (Legend::default(), words::grouped(subject.classes.len()));
        for each in all {
            let class = words::shortened(&subject.names[each.class], 16);
            legend.add(Key::Line(each.stroke()), &format!("{class}: {:.3}", area(&each.curves)));
        }
        legend.add(Key::Ring, "as predicted");
        let caption = match all {
            [only] => {
                let threshold = subject.model.threshold().map(|at| words::number(at, 3));
                let precision = Some(only.precision).filter(|share| !share.is_nan());
                format!(
                    "On {rows} rows, the {name} for {} is {:.3}. The model's own predictions{} find {} of that class{}, and wrongly include {} of the other rows.",
                    subject.names[only.class],
                    area(&only.curves),
                    threshold.map_or(String::new(), |at| format!(", at its threshold of {at},")),
                    words::percent(only.recall),
                    precision.map_or(String::new(), |p| format!(
                        " with {} precision",
                        words::percent(p)
                    )),
                    words::percent(only.false_positive_rate),
                )
            }
            _ => {
                format!("Each curve is one class against the rest on {rows} rows, with its {name}.")
            }
        };
        Self { subject, legend, caption: caption + &remark(subject, all) }
    }

    fn begin(self, what: &str, titles: [&str; 2]) -> (Canvas, Frame) {
        let mut canvas = Canvas::new(WIDTH, HEIGHT, &self.subject.title(what), &self.caption);
        let (body, [x, y]) = (canvas.body, titles.map(|title| Axis::new(title, -0.02, 1.02)));
        let frame = Frame::new(self.legend.draw(&mut canvas, body), x, y);
        (canvas, frame)
    }
}

fn remark(subject: &Subject, all: &[ClassCurves]) -> String {
    match subject.names.len() {
        count if all.len() == MOST_CURVES && count > MOST_CURVES => {
            format!(" {MOST_CURVES} of the {count} classes are shown.")
        }
        _ => String::new(),
    }
}
