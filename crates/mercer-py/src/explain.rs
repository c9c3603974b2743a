//! Explanations, as the dictionaries that `mercer._explain` puts together.

use mercer::internal::ColumnGroup;
use mercer::{Explanation, Label, Options, TextExplanation};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::table;
use crate::model::Model;
use crate::runner::run;
use crate::samples::Samples;
use crate::target::to_label;

/// The words that `TextExplanation.marked` marks.
const WORDS_MARKED: usize = 10;

#[pyclass(frozen, module = "mercer._mercer")]
pub(crate) struct Explainer {
    explainer: mercer::Explainer,
    classes: Vec<Label>,
    n_jobs: Option<isize>,
}

#[pymethods]
impl Explainer {
    #[new]
    fn new(
        model: &Model,
        classes: Option<(Bound<'_, PyAny>, Bound<'_, PyAny>)>,
        target: Option<usize>,
        groups: Vec<(String, Vec<usize>)>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let groups = groups.into_iter().map(|(name, columns)| ColumnGroup { name, columns });
        let mut explainer = model.0.explainer().groups(groups.collect());
        if let Some((class, against)) = classes {
            explainer = explainer.classes(to_label(&class)?, to_label(&against)?);
        }
        explainer = target.into_iter().fold(explainer, mercer::Explainer::target);
        Ok(Self { explainer, classes: model.0.classes().into(), n_jobs })
    }

    fn explain<'py>(
        &self,
        py: Python<'py>,
        x: &Samples,
        background: Option<&Samples>,
        listed: (Option<usize>, usize),
        texts: bool,
        seed: u64,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let explained = self.watched(py, seed, |mut explainer| {
            if let Some(rows) = background {
                explainer = explainer.background(&rows.0);
            }
            let (examples, neighbours) = (listed.0.unwrap_or(usize::MAX), listed.1);
            explainer.examples(examples).neighbours(neighbours).texts(texts).explain(&x.0)
        })?;
        explained.into_iter().map(|explanation| self.fields(py, explanation)).collect()
    }

    fn monomials(&self, py: Python<'_>) -> PyResult<Vec<(String, f64)>> {
        self.watched(py, 0, |explainer| explainer.monomial_weights())
    }

    fn tuples(&self, py: Python<'_>) -> PyResult<Vec<(String, f64)>> {
        self.watched(py, 0, |explainer| explainer.tuple_weights())
    }
}

impl Explainer {
    fn watched<R: Send>(
        &self,
        py: Python<'_>,
        seed: u64,
        work: impl FnOnce(mercer::Explainer) -> mercer::Result<R> + Send,
    ) -> PyResult<R> {
        run(py, self.n_jobs, None, |observer| {
            work(self.explainer.clone().options(Options::new().seed(seed).observer(observer)))
        })
    }

    fn fields<'py>(&self, py: Python<'py>, from: Explanation) -> PyResult<Bound<'py, PyDict>> {
        let fields = PyDict::new(py);
        let position =
            |label: Option<Label>| self.classes.iter().position(|c| Some(c) == label.as_ref());
        fields.set_item("classes", position(from.class).zip(position(from.against)))?;
        // A class goes as its position, and anything else as a number.
        let code = |label: Option<Label>| match self.classes.is_empty() {
            true => label?.as_number(),
            false => position(label).map(|at| at as f64),
        };
        fields.set_item("prediction", code(from.prediction).unwrap_or(from.value))?;
        fields.set_item("probability", from.probability)?;
        fields.set_item("cutoff", from.cutoff)?;
        let neighbours = from.neighbours.into_iter();
        let neighbours = neighbours.map(|n| (n.row, n.similarity, code(n.label), n.contents));
        fields.set_item("neighbours", neighbours.collect::<Vec<_>>())?;
        fields.set_item("value", from.value)?;
        fields.set_item("baseline", from.baseline)?;
        fields.set_item("intercept", from.intercept)?;
        fields.set_item("exact", from.exact)?;
        let features = from.features.into_iter().map(|f| (f.column, f.name, f.share));
        fields.set_item("features", features.collect::<Vec<_>>())?;
        let examples = || from.examples.iter();
        let rows = examples().map(|example| example.row.map_or(-1, |row| row as i64));
        let similarities = PyArray1::from_iter(py, examples().map(|example| example.similarity));
        let shares = PyArray1::from_iter(py, examples().map(|example| example.share));
        fields.set_item("examples", (PyArray1::from_iter(py, rows), shares, similarities))?;
        let texts = from.texts.into_iter().map(|text| text_fields(py, text));
        fields.set_item("texts", texts.collect::<PyResult<Vec<_>>>()?)?;
        let nodes = from.nodes.into_iter();
        let nodes = nodes.map(|n| (n.name, n.labels, n.starts, PyArray1::from_vec(py, n.shares)));
        fields.set_item("nodes", nodes.collect::<Vec<_>>())?;
        Ok(fields)
    }
}

fn text_fields(py: Python<'_>, text: TextExplanation) -> PyResult<Bound<'_, PyDict>> {
    let (fields, shape) = (PyDict::new(py), (text.changes.len(), text.alphabet.len()));
    fields.set_item("marked", text.marked(WORDS_MARKED))?;
    fields.set_item("name", text.name)?;
    fields.set_item("text", text.text)?;
    fields.set_item("starts", Vec::from_iter(text.words.iter().map(|word| word.start)))?;
    fields.set_item("words", Vec::from_iter(text.words.into_iter().map(|w| (w.word, w.share))))?;
    fields.set_item("letters", text.letters)?;
    fields.set_item("positions", PyArray1::from_vec(py, text.positions))?;
    fields.set_item("alphabet", text.alphabet)?;
    fields.set_item("changes", table(py, shape, text.changes.concat())?)?;
    fields.set_item("tuples", text.tuples)?;
    Ok(fields)
}
