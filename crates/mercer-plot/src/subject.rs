//! What a picture is of: a model and some rows.

use mercer::internal::{ColumnGroup, Task, Vocabulary};
use mercer::{Error, Explainer, Label, Model, Options, Result, Samples, TableColumn, Target};

use crate::draw::words;

/// A column of the rows that a pipeline was given, or one that it made of several.
pub struct PipelineColumn {
    /// Its name, and the model's columns that come from it.
    pub group: ColumnGroup,
    /// What each row held there, unless the pipeline made the column.
    pub cells: Option<TableColumn>,
}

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
    /// The user's columns, if a pipeline made the samples of them.
    pub(crate) pipeline: Vec<PipelineColumn>,
    /// What the user calls the first row: 1, or in Python 0.
    pub(crate) first_row: usize,
    /// Where each row is in the user's file, if some rows were left out.
    positions: Vec<usize>,
    target_name: Option<String>,
}

impl Subject {
    /// `samples` may be raw or prepared. `truth` may be `Target::None`.
    pub fn new(model: &Model, samples: &Samples, truth: &Target) -> Result<Self> {
        let samples = model.prepared(samples)?;
        let names: Vec<String> = match model.task() {
            Task::Detect => vec!["outlier".into(), "ordinary".into()],
            _ => model.classes().iter().map(Label::to_string).collect(),
        };
        let (classes, values) = match (model.task(), truth) {
            (Task::Embed, _) => {
                let advice = "this model gives components; choose the kind \"components\"";
                return Err(Error::Unsupported(advice.into()));
            }
            (Task::Regress, _) if model.intercepts().len() > 1 => {
                let advice =
                    "a picture shows one target, and this model has several; fit one alone";
                return Err(Error::Unsupported(advice.into()));
            }
            (Task::Regress, Target::Values(values)) => (Vec::new(), values.to_vec()),
            (Task::Regress, _) => (Vec::new(), model.predict_values(&samples)?),
            (Task::Classify, Target::Classes(labels)) => {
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
            pipeline: Vec::new(),
            first_row: 1,
            positions: Vec::new(),
            target_name: None,
        })
    }

    /// Names the two classes to tell apart, where a picture can show only one decision function.
    pub fn classes(mut self, wanted: &[String]) -> Result<Self> {
        self.pair = match wanted
            .iter()
            .map(|name| self.find_class(name))
            .collect::<Result<Vec<_>>>()?[..]
        {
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

    /// Says which of the user's columns the samples' come from. It goes before [`Subject::columns`].
    pub fn pipeline(self, pipeline: Vec<PipelineColumn>) -> Self {
        Self { pipeline, ..self }
    }

    /// Numbers the rows from 0, and not from 1.
    pub fn counted_from_zero(self) -> Self {
        Self { first_row: 0, ..self }
    }

    /// Says where each row is in the user's file, from 0.
    pub fn row_positions(self, positions: Vec<usize>) -> Self {
        Self { positions, ..self }
    }

    /// What the user calls `row`.
    pub(crate) fn number_of(&self, row: usize) -> usize {
        self.positions.get(row).unwrap_or(&row) + self.first_row
    }

    /// Names the target, if the model does not.
    pub fn target(self, target_name: Option<String>) -> Self {
        Self { target_name, ..self }
    }

    pub(crate) fn find_class(&self, wanted: &str) -> Result<usize> {
        let known = Vocabulary::new(self.names.iter().map(String::as_str));
        known.find(wanted).ok_or_else(|| unknown_class(wanted, &self.names))
    }

    pub(crate) fn is_regression(&self) -> bool {
        self.model.task() == Task::Regress
    }

    pub(crate) fn require_truth(&self, kind: &str) -> Result<()> {
        if self.truth != Target::None {
            return Ok(());
        }
        Err(Error::Data(format!(
            "a picture of {kind} needs the true value of each row; give those too"
        )))
    }

    /// The half-width of a regression's tube, if it has any.
    pub(crate) fn tube(&self) -> Option<f64> {
        self.model.tube().filter(|&half_width| half_width > 0.0)
    }

    pub(crate) fn target_name(&self) -> String {
        own_target_name(&self.model).or(self.target_name.as_deref()).unwrap_or("target").into()
    }

    /// The learner and its kernel, for a title. A learned kernel is too long for one.
    pub(crate) fn title(&self, what: &str) -> String {
        if self.model.learned().is_some() {
            return format!("{what}: {}", self.model.learner());
        }
        let kernel = words::brief(&self.model.kernel().outline());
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
        self.pair.unwrap_or_else(|| self.largest_classes(2).try_into().unwrap_or([0, 1]))
    }

    /// Up to `count` of the classes with the most rows, in order. Two are given even if they have none.
    pub(crate) fn largest_classes(&self, count: usize) -> Vec<usize> {
        let mut sizes: Vec<_> = (0..self.names.len()).map(|class| (0, class)).collect();
        self.classes.iter().for_each(|&class| sizes[class as usize].0 -= 1i64);
        sizes.sort_unstable();
        let present = sizes.partition_point(|size| size.0 < 0).max(2);
        let mut classes = Vec::from_iter(sizes.iter().take(count.min(present)).map(|size| size.1));
        classes.sort_unstable();
        classes
    }

    /// An explainer of the value that tells `pair` apart, in terms of the user's columns.
    pub(crate) fn explainer(&self, pair: Option<[usize; 2]>, options: Options) -> Explainer {
        let groups = self.pipeline.iter().map(|own| own.group.clone()).collect();
        let explainer = self.model.explainer().options(options.seed(self.seed)).groups(groups);
        match (pair, self.model.classes()) {
            (Some([low, high]), all @ [_, ..]) => {
                explainer.classes(all[high].clone(), all[low].clone())
            }
            _ => explainer,
        }
    }

    /// How far one row's decision `values` favour class `a` over class `b`.
    pub(crate) fn lead(&self, values: &[f64], a: usize, b: usize) -> f64 {
        let of_outliers = || if a > b { values[0] } else { -values[0] };
        self.model.head().as_vote().map_or_else(of_outliers, |vote| vote.lead(values, a, b))
    }

    /// The function that tells `pair` apart, or the model's only one, on each of `samples`.
    pub(crate) fn scores(&self, samples: &Samples, [low, high]: [usize; 2]) -> Result<Vec<f64>> {
        let values = self.bare.decision_values(samples)?;
        Ok(values.to_vec().chunks(values.columns()).map(|row| self.lead(row, high, low)).collect())
    }
}

/// The name of the model's first target, if it knows one.
pub(crate) fn own_target_name(model: &Model) -> Option<&str> {
    let preparation = model.preparation()?;
    Some(&preparation.columns()[*preparation.target_columns().first()?].name)
}

fn unknown_class(label: &str, names: &[String]) -> Error {
    let known = &names[..names.len().min(20)];
    Error::Data(format!("the model has no class {label:?}; its classes are {known:?}"))
}
