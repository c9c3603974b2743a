//! What a picture is of: a model and some rows.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use mercer::internal::{Random, Scheme, Step, Task, Vocabulary};
use mercer::{Error, Label, LearnerKind, Model, Result, Samples, Target};

use crate::draw::{Canvas, Key, Legend, Point, words};

/// More marks than this hide one another.
const MOST_ROWS_SHOWN: usize = 3000;
/// However rare a class is, this many of its rows are shown.
const FEWEST_OF_A_CLASS: usize = 5;

/// A model, some rows, and what to show of them.
pub struct Subject {
    /// With its preparation, which knows the user's names and units.
    pub(crate) model: Model,
    /// Without it, for points that are made up from prepared values.
    pub(crate) bare: Model,
    pub(crate) samples: Samples,
    pub(crate) names: Vec<String>,
    /// For each row, its true class if that is known, and else the predicted one.
    pub(crate) classes: Vec<u32>,
    /// For each row, its true value if that is known, and else the predicted one.
    pub(crate) values: Vec<f64>,
    pub(crate) truth: Target,
    /// The prepared columns that the user wants on the axes.
    pub(crate) columns: Vec<usize>,
    pub(crate) pair: Option<[usize; 2]>,
    pub(crate) seed: u64,
}

/// The rows that get a mark.
pub(crate) struct Shown {
    pub(crate) rows: Vec<u32>,
    pub(crate) samples: Samples,
    pub(crate) is_support: Vec<bool>,
    out_of: usize,
}

impl Subject {
    /// `samples` may be raw or prepared. `truth` may be `Target::None`.
    pub fn new(model: &Model, samples: &Samples, truth: &Target) -> Result<Self> {
        let samples = model.prepared(samples)?;
        let names: Vec<String> = match model.parts().task {
            Task::Detect => vec!["outlier".into(), "ordinary".into()],
            _ => model.classes().iter().map(Label::to_string).collect(),
        };
        let (classes, values) = match (&model.parts().task, truth) {
            (Task::Regress, _) if model.intercepts().len() > 1 => {
                let advice =
                    "a picture shows one target, and this model has several; fit one alone";
                return Err(Error::Unsupported(advice.into()));
            }
            (Task::Regress, Target::Values(values)) => (Vec::new(), values.to_vec()),
            (Task::Regress, _) => (Vec::new(), model.predict_values(&samples)?),
            (Task::Classify { .. }, Target::Classes(labels)) => {
                let known = Vocabulary::new(names.iter().map(String::as_str));
                let labelled: Vec<_> = labels.classes().iter().map(Label::to_string).collect();
                let found: Vec<_> = labelled.iter().map(|label| known.find(label)).collect();
                let class = |&at: &u32| {
                    found[at as usize]
                        .map(|class| class as u32)
                        .ok_or_else(|| unknown_class(&labelled[at as usize], &names))
                };
                (labels.indices().iter().map(class).collect::<Result<_>>()?, Vec::new())
            }
            _ => (model.predict_indices(&samples)?, Vec::new()),
        };
        let (rows, targets) = (samples.rows(), classes.len() + values.len());
        if rows == 0 || rows != targets {
            return Err(Error::Data(format!(
                "there are {rows} rows to draw and {targets} targets; give some rows, and one target for each"
            )));
        }
        Ok(Self {
            model: model.clone(),
            bare: model.without_preparation(),
            samples,
            names,
            classes,
            values,
            truth: truth.clone(),
            columns: Vec::new(),
            pair: None,
            seed: 0,
        })
    }

    /// Puts these columns on the axes: one or two, each by its name or its position from 1.
    pub fn columns(mut self, wanted: &[String]) -> Result<Self> {
        self.columns = wanted.iter().map(|name| self.find_column(name)).collect::<Result<_>>()?;
        if wanted.len() > 2 || matches!(self.columns[..], [a, b] if a == b) {
            return Err(Error::Data(
                "a picture has two axes; name one column, or two different ones".into(),
            ));
        }
        Ok(self)
    }

    /// Names the two classes to tell apart, where a picture can show only one decision function.
    pub fn classes(mut self, wanted: &[String]) -> Result<Self> {
        let known = Vocabulary::new(self.names.iter().map(String::as_str));
        let find = |name: &String| known.find(name).ok_or_else(|| unknown_class(name, &self.names));
        self.pair = match wanted.iter().map(find).collect::<Result<Vec<_>>>()?[..] {
            [] => None,
            [a, b] if a != b => Some([a.min(b), a.max(b)]),
            _ => return Err(Error::Data("name two different classes".into())),
        };
        Ok(self)
    }

    /// Seeds the choice of rows, where there are too many to show.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn find_column(&self, wanted: &str) -> Result<usize> {
        let width = self.samples.numbers().columns();
        let Some(fields) = self.model.support_vectors().fields() else {
            let position = wanted.trim_start_matches('x').parse::<usize>().ok();
            let named = |&at: &usize| at < width && self.model.column_name(at) == wanted;
            let found = position.and_then(|at| {
                [at.wrapping_sub(1), at].into_iter().find(named).or(at.checked_sub(1))
            });
            return found.filter(|&at| at < width).ok_or_else(|| {
                Error::Data(format!("there is no column {wanted:?}; the {width} columns have no names, so give a position"))
            });
        };
        let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
        let field = &fields[mercer::internal::choose_column(&names, wanted, "the model")?];
        match &field.place {
            mercer::internal::Place::Numbers(span) if span.len() == 1 => Ok(span.start),
            _ => Err(Error::Data(format!(
                "column {:?} is not one of the model's numbers, so it cannot be an axis; choose another",
                field.name
            ))),
        }
    }

    /// The prepared columns that are quantities and not indicators, each with whether it is a date.
    pub(crate) fn quantities(&self) -> Vec<(usize, bool)> {
        let columns = self.model.preparation().map(|p| p.columns()).unwrap_or_default();
        if columns.is_empty() {
            return (0..self.samples.numbers().columns()).map(|column| (column, false)).collect();
        }
        let (mut found, mut start) = (Vec::new(), 0);
        for column in columns {
            if let Step::Number { is_date, .. } = column.step {
                found.push((start, is_date));
            }
            start += column.step.width();
        }
        found
    }

    pub(crate) fn is_regression(&self) -> bool {
        self.model.parts().task == Task::Regress
    }

    pub(crate) fn require_truth(&self, kind: &str) -> Result<()> {
        if self.truth != Target::None {
            return Ok(());
        }
        Err(Error::Data(format!(
            "a picture of {kind} needs the true value of each row; give those too"
        )))
    }

    /// Whether |f| = 1 means something to the learner.
    pub(crate) fn has_margins(&self) -> bool {
        matches!(
            self.model.learner(),
            LearnerKind::Svc | LearnerKind::NuSvc | LearnerKind::LinearSvc
        )
    }

    pub(crate) fn target_name(&self) -> String {
        let first =
            self.model.preparation().and_then(|p| Some(&p.columns()[*p.target_columns().first()?]));
        first.map_or("target".into(), |column| column.name.clone())
    }

    /// The learner and its kernel, for a title.
    pub(crate) fn title(&self, what: &str) -> String {
        let kernel = words::with_short_numbers(&self.model.kernel().to_string());
        format!("{what}: {}, {kernel}", self.model.learner())
    }

    /// The classes that some row has, in order.
    pub(crate) fn present(&self, rows: impl Iterator<Item = u32>) -> Vec<usize> {
        let mut seen = vec![false; self.names.len()];
        rows.filter_map(|row| self.classes.get(row as usize))
            .for_each(|&class| seen[class as usize] = true);
        (0..seen.len()).filter(|&class| seen[class]).collect()
    }

    /// The two classes that the user named, or else the two largest.
    pub(crate) fn pair(&self) -> [usize; 2] {
        self.pair.unwrap_or_else(|| {
            let mut sizes: Vec<_> = (0..self.names.len().max(2)).map(|class| (0, class)).collect();
            self.classes.iter().for_each(|&class| sizes[class as usize].0 -= 1i64);
            sizes.sort_unstable();
            [sizes[0].1.min(sizes[1].1), sizes[0].1.max(sizes[1].1)]
        })
    }

    /// How far one row's decision `values` favour class `a` over class `b`.
    pub(crate) fn lead(&self, values: &[f64], a: usize, b: usize) -> f64 {
        let (low, high, sign) = (a.min(b), a.max(b), if a > b { 1.0 } else { -1.0 });
        match (values, &self.model.parts().task) {
            ([only], _) => sign * only,
            (_, Task::Classify { scheme: Scheme::OneVsRest, .. }) => values[a] - values[b],
            _ => sign * values[low * (2 * self.names.len() - low - 1) / 2 + high - low - 1],
        }
    }

    /// The function that tells `pair` apart, or the model's only one, on each of `samples`.
    pub(crate) fn scores(&self, samples: &Samples, [low, high]: [usize; 2]) -> Result<Vec<f64>> {
        let values = self.bare.decision_values(samples)?;
        Ok(values.to_vec().chunks(values.columns()).map(|row| self.lead(row, high, low)).collect())
    }

    /// The rows to mark, in random order so that no class hides another. With a `pair`, only theirs.
    pub(crate) fn shown(&self, pair: Option<[usize; 2]>) -> Result<Shown> {
        let class = |row: u32| self.classes.get(row as usize).map(|&class| class as usize);
        let belongs =
            |&row: &u32| pair.zip(class(row)).is_none_or(|(pair, class)| pair.contains(&class));
        let mut rows: Vec<u32> = (0..self.samples.rows() as u32).filter(belongs).collect();
        let (out_of, mut kept, mut seen) = (rows.len(), 0, vec![0; self.names.len().max(1)]);
        if rows.is_empty() {
            return Err(Error::Data(
                "no row is of either of those classes; name two others".into(),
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
        let vectors: HashSet<u64> = (0..basis.rows()).map(|row| fingerprint(basis, row)).collect();
        // Every row is in a least-squares expansion, so rings would say nothing.
        let is_sparse = self.model.learner() != LearnerKind::Ridge;
        let is_support = |row| is_sparse && vectors.contains(&fingerprint(&samples, row));
        let is_support = (0..rows.len()).map(is_support).collect();
        Ok(Shown { rows, samples, is_support, out_of })
    }
}

impl Shown {
    /// A sentence to add to a caption.
    pub(crate) fn remark(&self) -> String {
        if self.rows.len() == self.out_of {
            return String::new();
        }
        format!(
            " A random {} of the {} rows are shown.",
            words::count(self.rows.len()),
            words::count(self.out_of)
        )
    }

    /// Marks shrink as they get more.
    pub(crate) fn radius(&self) -> f64 {
        (11.0 / (self.rows.len() as f64).powf(0.22)).clamp(1.9, 5.0)
    }

    /// Draws the mark of the `at`th row shown.
    pub(crate) fn mark(&self, subject: &Subject, canvas: &mut Canvas, at: usize, place: Point) {
        let class = subject.classes.get(self.rows[at] as usize).map_or(0, |&class| class as usize);
        canvas.marker(place, class, self.radius());
        if self.is_support[at] {
            canvas.ring(place, self.radius());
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
            let is_approximate = subject.model.parts().parameters.contains_key("landmarks");
            legend.add(Key::Ring, if is_approximate { "landmark" } else { "support vector" });
        }
    }
}

fn fingerprint(samples: &Samples, row: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    samples.numbers().row(row).for_each(|column, value| {
        if value != 0.0 {
            (column, value.to_bits()).hash(&mut hasher);
        }
    });
    samples.texts().iter().for_each(|text| text.row(row).hash(&mut hasher));
    hasher.finish()
}

fn unknown_class(label: &str, names: &[String]) -> Error {
    let known = &names[..names.len().min(20)];
    Error::Data(format!("the model has no class {label:?}; its classes are {known:?}"))
}
