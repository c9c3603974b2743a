//! A kind of data that nothing else knows passes through learning, and is never taken for numbers.

use std::sync::Arc;

use super::{Block, Kind};
use crate::random::mix;
use crate::tensors::ArraysOut;
use crate::{ColumnRole, Dataset, Table, TableColumn};
use crate::{Error, Kernel, LinearSvc, Matrix, Model, Perceptron, Result, Samples, Strings, Svc};

/// Small sets, as bit masks.
#[derive(Debug)]
struct Sets(Vec<u64>);

static SETS: Kind = Kind {
    name: "sets",
    values: "sets",
    kernels: "a set kernel",
    usual_kernel: "overlap()",
    blank: || Arc::new(Sets(vec![0])),
    decode: |name, arrays| Ok(Arc::new(Sets(arrays.vector(name)?))),
};

impl Block for Sets {
    fn kind(&self) -> &'static Kind {
        &SETS
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn select(&self, rows: &[u32]) -> Arc<dyn Block> {
        Arc::new(Self(rows.iter().map(|&row| self.0[row as usize]).collect()))
    }

    fn followed_by(&self, other: &dyn Block) -> Arc<dyn Block> {
        Arc::new(Self([&self.0[..], &other.expect::<Self>().0].concat()))
    }

    fn hash_row(&self, row: usize, state: u64) -> u64 {
        mix(state, self.0[row])
    }

    fn row_equals(&self, row: usize, other: &dyn Block, other_row: usize) -> bool {
        self.0[row] == other.expect::<Self>().0[other_row]
    }

    fn show_row(&self, row: usize) -> String {
        format!("{:04b}", self.0[row])
    }

    fn encode(&self, name: &str, arrays: &mut ArraysOut) -> Result<()> {
        arrays.vector(name, self.0.iter().copied());
        Ok(())
    }
}

/// A constant number, a set and a constant text, so that only the sets tell rows apart.
fn rows(sets: &[u64]) -> Samples {
    let numbers = Matrix::from_finite(sets.len(), 1, vec![1.0; sets.len()]);
    let text = Strings::new(vec!["abc"; sets.len()]);
    let blocks: Vec<Arc<dyn Block>> = vec![Arc::new(Sets(sets.to_vec())), Arc::new(text)];
    Samples::from_blocks(numbers, blocks).unwrap().with_names(["n", "set", "note"]).unwrap()
}

/// The size of the intersection.
fn overlap() -> Kernel {
    Kernel::custom(|x, z| {
        let [left, right] = [x, z].map(|rows| &rows.blocks()[0].expect::<Sets>().0);
        let sizes =
            left.iter().flat_map(|a| right.iter().map(move |b| (a & b).count_ones().into()));
        Ok(Matrix::dense(x.rows(), z.rows(), sizes.collect())?)
    })
}

fn kernel() -> Kernel {
    overlap().on(["set"]) + "on(linear() + spectrum(), n, note)".parse::<Kernel>().unwrap()
}

fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn learners_and_explanations_need_no_word_of_a_new_kind() {
    let sets = Vec::from_iter(0..16);
    let (x, y) = (rows(&sets), Vec::from_iter(sets.iter().map(|set| set & 1 == 1)));
    let hard = Svc::new(kernel()).c(f64::INFINITY);
    let models = [
        hard.fit(&x, &y).unwrap(),
        Svc::new(kernel()).probability(true).fit(&x, &y).unwrap(),
        Perceptron::new(kernel()).fit(&x, &y).unwrap(),
    ];
    for model in &models {
        assert_eq!(model.predict(&x).unwrap(), y);
    }
    // The hard margin is f = 2 × (the lowest bit) − 1.
    let explainer = models[0].explainer().background(rows(&[0b0110]));
    let features = explainer.explain(rows(&[0b0011])).unwrap().remove(0).features;
    assert_eq!(Vec::from_iter(features.iter().map(|f| &*f.value)), ["1", "0011", "abc"]);
    assert!((features[1].share - 2.0).abs() < 1e-6 && features[2].share == 0.0);

    let twins = hard.fit(rows(&[1, 2, 1]), &[true, false, false]);
    assert!(matches!(twins, Err(Error::NotSeparable(why)) if why.contains("rows 0 and 2")));

    // It is not in `KINDS`, so its file is one from a later release.
    let (bytes, functions) =
        (models[0].to_bytes_with_functions(), models[0].kernel().user_functions());
    assert_refused(
        Model::from_bytes_with_functions(&bytes.unwrap(), &functions),
        "the feature \"sets\"",
    );
}

#[test]
fn what_cannot_read_a_kind_says_so() {
    let (x, y) = (rows(&[1, 2]), [true, false]);
    let fit = |text: &str| Svc::new(text.parse().unwrap()).fit(&x, &y);
    assert_refused(fit("rbf() + spectrum()"), "the rows also hold sets");
    assert_refused(fit("on(rbf(), set)"), "compares numbers, and was given sets");
    assert_refused(fit("on(spectrum(), set)"), "compares strings, and was given sets");
    assert_refused(fit("precomputed()"), "takes numbers, not sets");
    assert_refused(LinearSvc::new().fit(&x, &y), "the rows hold sets");
    let model = fit("on(spectrum(), note)").unwrap();
    let texts = Samples::mixed(x.numbers().clone(), vec![Strings::new(["a", "b"]); 2]).unwrap();
    assert_refused(model.predict(texts), "1 columns of numbers and 1 of sets and 1 of text");
}

#[test]
fn a_table_holds_a_new_kind() {
    let sets = || TableColumn::of_block("set", Arc::new(Sets(Vec::from_iter(0..16))));
    let odd = TableColumn::text("odd", (0..16).map(|set| Some(["no", "yes"][set % 2])));
    let n = TableColumn::numbers("n", (0..16).map(|set| f64::from(set / 8)).collect());
    let note = TableColumn::text("note", [Some("abc"); 16]);
    let table = Table::new(vec![sets(), n.clone(), note.clone(), odd.clone()]).unwrap();
    let kernel = overlap().on(["set"]) + Kernel::linear().on(["n"]);
    let dataset = Dataset::builder(table.clone()).kernel(kernel.clone()).build().unwrap();
    let model = dataset.fit(Svc::new(kernel).c(100.0)).unwrap();
    let shuffled = Table::new(vec![n.clone(), sets()]).unwrap().select(&[3, 8]);
    assert_eq!(model.predict(model.prepare(&shuffled).unwrap()).unwrap(), ["yes", "no"]);
    let raw = Samples::from(Matrix::from_rows(&[[0.0], [1.0]]).unwrap());
    let raw = raw.beside(Samples::of_block(Arc::new(Sets(vec![3, 8])))).unwrap();
    assert_eq!(model.predict(raw).unwrap(), ["yes", "no"]);

    let texts = Table::new(vec![n, TableColumn::text("set", [Some("0011"); 16])]).unwrap();
    assert_refused(
        model.prepare(&texts),
        "holds numbers or text, and the model was trained on sets",
    );
    let builder = || Dataset::builder(table.clone()).kernel(Kernel::linear());
    assert!(builder().build().unwrap().notices().iter().any(|n| n.contains("no use for them")));
    assert_refused(builder().treat_as("set", ColumnRole::Text).build(), "holds sets");
    assert_refused(builder().drop("n").build(), "use a set kernel, such as overlap()");
}

#[test]
fn a_row_is_the_same_however_it_is_stored() {
    let dense = Matrix::from_rows(&[[0.0, 2.0], [-0.0, 2.0], [2.0, 0.0]]).unwrap();
    let sparse = Matrix::sparse(2, vec![0, 2, 3, 4], vec![0, 1, 1, 0], vec![0.0, 2.0, 2.0, 2.0]);
    let [dense, sparse] = [dense, sparse.unwrap()].map(Samples::from);
    assert!(
        dense.rows_are_equal(0, 1) && sparse.rows_are_equal(0, 1) && !dense.rows_are_equal(0, 2)
    );
    assert_eq!(dense.hash_row(1, 7), sparse.hash_row(0, 7));
    assert_ne!(dense.hash_row(0, 7), dense.hash_row(2, 7));

    let texts = vec![Strings::new(["ab", "a"]), Strings::new(["c", "bc"])];
    let split = Samples::mixed(Matrix::from_finite(2, 0, Vec::new()), texts).unwrap();
    assert!(!split.rows_are_equal(0, 1) && split.hash_row(0, 7) != split.hash_row(1, 7));
}
