//! The released names of `mercer` and `mercer-io`. This fails to compile if one goes or changes.
//!
//! Add a line for each new public name. Never change or remove one.

#![allow(dead_code, clippy::type_complexity)]

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::Read;
use std::ops::{Add, Mul};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use mercer::*;
use mercer_io::*;

/// Methods, constructors and variants that hold values.
macro_rules! functions {
    ($owner:ty: $($name:ident($($argument:ty),*) -> $result:ty;)*) => {
        $(let _: fn($($argument),*) -> $result = <$owner>::$name;)*
    };
}

/// Methods that take a builder and one value, and give it back.
macro_rules! setters {
    ($($owner:ty),* => $name:ident($value:ty)) => {
        $(functions!($owner: $name($owner, $value) -> $owner;);)*
    };
}

macro_rules! fields {
    ($owner:ty: $($name:ident: $held:ty),*) => {
        let _ = |value: $owner| { $(let _: $held = value.$name;)* };
    };
}

macro_rules! variants {
    ($owner:ty: $($name:ident),*) => { let _ = [$(<$owner>::$name),*]; };
}

macro_rules! implements {
    ($($owner:ty),* => $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$owner>();)*
    }};
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn graphs_and_molecules<S: AsRef<str>, N: Into<String>, X: Into<Samples>>() {
    functions! { Graph:
        new(Vec<S>, Vec<(usize, usize)>) -> Result<Graph>;
        directed(Vec<S>, Vec<(usize, usize, f64)>) -> Result<Graph>;
        labels(&Graph) -> &Strings;
    }
    functions!(Graphs: rows(&Graphs) -> usize; row(&Graphs, usize) -> &Graph;);
    let _ = |graphs: Graphs| -> Vec<(usize, usize, f64)> {
        graphs.iter().flat_map(Graph::edges).collect()
    };
    implements!(Graph, Graphs, NodeExplanation => Clone + Debug + PartialEq + Send + Sync);
    implements!(Graphs => FromIterator<Graph>);
    implements!(Graphs, &Graphs => Into<Samples>);
    functions!(TableColumn: graphs(N, Graphs) -> TableColumn;);
    functions!(TableColumn: as_graphs(&TableColumn) -> Option<&Graphs>;);
    functions! { Kernel:
        tanimoto() -> Kernel;
        minmax() -> Kernel;
        molecule(u32) -> Kernel;
        weisfeiler_lehman(u32) -> Kernel;
        shortest_path() -> Kernel;
        invalid_smiles(&Kernel, X) -> Result<Vec<usize>>;
    }
    setters!(DatasetBuilder => skip_invalid(bool));
    fields!(Explanation: nodes: Vec<NodeExplanation>);
    fields!(NodeExplanation: name: String, labels: Vec<String>);
    fields!(NodeExplanation: starts: Vec<usize>, shares: Vec<f64>);
    variants!(Format: Tu);
}

fn numbers_and_strings<R: AsRef<[f64]>, S: AsRef<str>, N: Into<String>, V: FnMut(usize, f64)>() {
    functions! { Matrix:
        from_rows(&[R]) -> Result<Matrix>;
        dense(usize, usize, Vec<f64>) -> Result<Matrix>;
        sparse(usize, Vec<usize>, Vec<u32>, Vec<f64>) -> Result<Matrix>;
        rows(&Matrix) -> usize;
        columns(&Matrix) -> usize;
        is_sparse(&Matrix) -> bool;
        row(&Matrix, usize) -> Row<'_>;
        to_vec(&Matrix) -> Vec<f64>;
    }
    functions! { Row<'static>:
        for_each(Row<'static>, V) -> ();
        get(Row<'static>, usize) -> f64;
    }
    functions! { Strings:
        new(Vec<S>) -> Strings;
        rows(&Strings) -> usize;
        row(&Strings, usize) -> &str;
    }
    fn each(strings: &Strings) -> impl ExactSizeIterator<Item = &str> + Clone {
        strings.iter()
    }
    functions! { Samples:
        mixed(Matrix, Vec<Strings>) -> Result<Samples>;
        with_names(Samples, Vec<N>) -> Result<Samples>;
        rows(&Samples) -> usize;
        numbers(&Samples) -> &Matrix;
        texts(&Samples) -> &[Strings];
        select(&Samples, &[u32]) -> Samples;
    }
    implements!(Matrix, &Matrix, Strings, &Strings, &Samples => Into<Samples>);
    implements!(Matrix, Strings, Samples => Clone + Debug + PartialEq + Send + Sync);
    implements!(Strings => Eq);
    implements!(Row<'_> => Copy + Debug + Send + Sync);
}

fn labels<L: Into<Label>>() {
    functions! { Label:
        Text(String) -> Label;
        Integer(i64) -> Label;
        Number(f64) -> Label;
        Bool(bool) -> Label;
        as_number(&Label) -> Option<f64>;
    }
    functions! { Labels:
        new(Vec<L>) -> Labels;
        from_indices(Vec<Label>, Vec<u32>) -> Result<Labels>;
        with_positive(Labels, L) -> Result<Labels>;
        classes(&Labels) -> &[Label];
        indices(&Labels) -> &[u32];
        select(&Labels, &[u32]) -> Labels;
    }
    functions! { Target:
        Classes(Labels) -> Target;
        Values(Matrix) -> Target;
    }
    variants!(Target: None);
    macro_rules! are_labels {
        ($($source:ty),*) => { $(implements!(Label => From<$source> + PartialEq<$source>);)* };
    }
    are_labels!(&'static str, String, &'static String, char, bool, f64);
    are_labels!(i8, i16, i32, i64, u8, u16, u32, u64, usize);
    implements!(&[Label], &[&str; 2], &Vec<String>, &Labels => Into<Labels>);
    implements!(Label, Labels, Target => Clone + Debug + PartialEq + Send + Sync);
    implements!(Label => Display);
}

fn tables<N: Into<String>>() {
    functions! { Table:
        new(Vec<TableColumn>) -> Result<Table>;
        rows(&Table) -> usize;
        columns(&Table) -> &[TableColumn];
        position(&Table, &str) -> Result<usize>;
        labels(&Table, &str) -> Result<Labels>;
        numbers(&Table, &str) -> Result<Vec<f64>>;
        select(&Table, &[u32]) -> Table;
    }
    functions! { TableColumn:
        numbers(N, Vec<f64>) -> TableColumn;
        dates(N, Vec<f64>) -> TableColumn;
        text(N, Vec<Option<&'static str>>) -> TableColumn;
        name(&TableColumn) -> &str;
        column_type(&TableColumn) -> ColumnType;
        rows(&TableColumn) -> usize;
        as_numbers(&TableColumn) -> Option<&[f64]>;
        is_gap(&TableColumn, usize) -> bool;
        is_missing(&TableColumn, usize) -> bool;
        spelled(&TableColumn, usize) -> Option<Cow<'_, str>>;
        to_text(&TableColumn) -> TableColumn;
    }
    functions! { Preparation:
        learn(&Table, &[&str], &Kernel) -> Result<Preparation>;
        prepare(&Preparation, &Table) -> Result<Samples>;
        column_names(&Preparation) -> Vec<&str>;
    }
    variants!(ColumnType: Number, Date, Text);
    implements!(Table, TableColumn, Preparation => Clone + Debug + Send + Sync);
    implements!(Preparation => PartialEq);
    implements!(ColumnType => Copy + Debug + Display + Eq);
}

fn kernels<G: Into<Gamma>, C: Into<Column>, X: Into<Samples>, Z: Into<Samples>>() {
    functions! { Kernel:
        linear() -> Kernel;
        polynomial(u32, G, f64) -> Kernel;
        rbf(G) -> Kernel;
        laplacian(G) -> Kernel;
        matern(f64, f64) -> Kernel;
        rational_quadratic(f64, f64) -> Kernel;
        periodic(f64, f64) -> Kernel;
        chi_squared(f64) -> Kernel;
        intersection() -> Kernel;
        sigmoid(G, f64) -> Kernel;
        precomputed() -> Kernel;
        spectrum(u32, Alphabet) -> Kernel;
        spectrum_range(u32, u32, Alphabet) -> Kernel;
        mismatch(u32, u32, Alphabet) -> Kernel;
        gapped(u32, u32, u32, GapWeights, Alphabet) -> Kernel;
        subsequence(u32, f64, Alphabet) -> Kernel;
        weighted_degree(u32, Alphabet) -> Kernel;
        pow(Kernel, u32) -> Kernel;
        exp(Kernel) -> Kernel;
        normalized(Kernel) -> Kernel;
        on(Kernel, Vec<C>) -> Kernel;
        gram(&Kernel, X) -> Result<Matrix>;
        gram_between(&Kernel, X, Z) -> Result<Matrix>;
        distance(&Kernel, X, Z) -> Result<Matrix>;
        check(&Kernel, X) -> Result<Validity>;
        counts(&Kernel, &str) -> Result<Vec<(String, u64)>>;
        feature_map(&Kernel) -> FeatureMap;
        features(&Kernel, X) -> Result<Matrix>;
        dimension(&Kernel, usize) -> Result<Dimension>;
    }
    functions! { FeatureMap:
        ordered(FeatureMap, bool) -> FeatureMap;
        truncated(FeatureMap, u32) -> FeatureMap;
        random(FeatureMap, usize, u64) -> FeatureMap;
        dimension(&FeatureMap, usize) -> Result<Dimension>;
        apply(&FeatureMap, X) -> Result<Matrix>;
        names(&FeatureMap, X) -> Result<Vec<String>>;
    }
    functions! { Dimension:
        is_finite(&Dimension) -> bool;
        as_u64(&Dimension) -> Option<u64>;
        as_f64(&Dimension) -> f64;
    }
    functions!(Gamma: Value(f64) -> Gamma;);
    functions!(Column: Position(usize) -> Column; Name(String) -> Column;);
    variants!(Gamma: Scale, Auto);
    variants!(Alphabet: Text, Words, Dna, DnaBothStrands, Protein);
    variants!(GapWeights: Count, Filter);
    fields!(Validity: valid: bool, by_construction: bool, symmetric: bool, smallest_eigenvalue: f64);
    fields!(Validity: witness: Option<Vec<f64>>, rows_checked: usize);
    implements!(Kernel => Default + FromStr<Err = Error>);
    implements!(Kernel, f64 => Add<Kernel, Output = Kernel> + Mul<Kernel, Output = Kernel>);
    implements!(Kernel => Add<f64, Output = Kernel> + Mul<f64, Output = Kernel>);
    implements!(Kernel, FeatureMap, Dimension, Validity => Clone + Debug + PartialEq + Send + Sync);
    implements!(Kernel, Dimension, Validity, Gamma, Column => Display);
    implements!(Gamma => Copy + Debug + PartialEq + From<f64>);
    implements!(usize, &str, String => Into<Column>);
    implements!(Column, Dimension => Clone + Debug + Eq);
    implements!(Alphabet, GapWeights => Copy + Debug + Default + Eq);
}

fn own_kernels(
    blocks: impl Fn(&Samples, &Samples) -> Result<Matrix, Failure> + Send + Sync + 'static,
    pairs: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static,
    phi: impl Fn(&Samples) -> Result<Matrix, Failure> + Send + Sync + 'static,
) -> [Kernel; 3] {
    [Kernel::custom(blocks), Kernel::pairwise(pairs), Kernel::from_features(phi)]
}

fn learners<X: Into<Samples>, Y: Into<Labels>>() {
    macro_rules! each {
        ($($owner:ident),* => $y:ty) => {$(
            functions! { $owner:
                fit(&$owner, X, $y) -> Result<Model>;
                fit_weighted(&$owner, X, $y, &[f64]) -> Result<Model>;
            }
            each!($owner);
        )*};
        ($owner:ident) => {
            setters!($owner => max_iter(u64));
            setters!($owner => options(Options));
            functions!(Learner: $owner($owner) -> Learner;);
            implements!($owner => Clone + Debug + Send + Sync + Into<Learner>);
        };
    }
    each!(Svc, NuSvc, RidgeClassifier, Perceptron, LinearSvc => Y);
    each!(Svr, NuSvr, Ridge, LinearSvr => &[f64]);
    each!(OneClass);
    let _: fn(Kernel) -> Svc = Svc::new;
    let _: fn(Kernel) -> NuSvc = NuSvc::new;
    let _: fn(Kernel) -> Svr = Svr::new;
    let _: fn(Kernel) -> NuSvr = NuSvr::new;
    let _: fn(Kernel) -> Perceptron = Perceptron::new;
    let _: fn() -> LinearSvc = LinearSvc::new;
    let _: fn() -> LinearSvr = LinearSvr::new;
    functions! { OneClass:
        new(Kernel) -> OneClass;
        fit(&OneClass, X) -> Result<Model>;
        fit_weighted(&OneClass, X, &[f64]) -> Result<Model>;
    }
    functions! { Ridge:
        new(Kernel) -> Ridge;
        fit_many(&Ridge, X, &Matrix, Option<&[f64]>) -> Result<Model>;
        leave_one_out_residuals(&Ridge, X, &Matrix, Option<&[f64]>) -> Result<Matrix>;
    }
    functions! { RidgeClassifier:
        new(Kernel) -> RidgeClassifier;
        leave_one_out_residuals(&RidgeClassifier, X, Y, Option<&[f64]>) -> Result<Matrix>;
    }
    functions!(Learner: fit(&Learner, X, &Target, Option<&[f64]>) -> Result<Model>;);
    implements!(LinearSvc, LinearSvr => Default);
    implements!(Learner => Clone + Debug + Send + Sync);
    variants!(LearnerKind: Svc, NuSvc, Svr, NuSvr, OneClass, Ridge, Perceptron, LinearSvc, LinearSvr);
    implements!(LearnerKind => Copy + Debug + Display + Eq + Hash + FromStr<Err = Error>);
}

fn learned_kernels<X: Into<Samples>, Y: Into<Labels>, R: AsRef<[f64]>>() {
    functions! { AutoClassifier:
        new() -> AutoClassifier;
        fit(&AutoClassifier, X, Y) -> Result<Model>;
        fit_weighted(&AutoClassifier, X, Y, &[f64]) -> Result<Model>;
    }
    functions! { AutoRegressor:
        new() -> AutoRegressor;
        fit(&AutoRegressor, X, &[f64]) -> Result<Model>;
        fit_weighted(&AutoRegressor, X, &[f64], &[f64]) -> Result<Model>;
    }
    setters!(AutoClassifier, AutoRegressor => options(Options));
    setters!(AutoClassifier, AutoRegressor => metric(Metric));
    setters!(AutoClassifier, AutoRegressor => folds(Folds));
    setters!(AutoClassifier => class_weights(ClassWeights));
    implements!(AutoClassifier, AutoRegressor => Clone + Debug + Default + Send + Sync + Into<Learner>);
    variants!(LearnerKind: Auto);
    functions!(Model: learned(&Model) -> Option<&Learned>;);
    fields!(Learned: metric: String, score: f64, baseline_score: f64, validation_rows: usize);
    fields!(Learned: beats_chance: bool, importances: Vec<(usize, f64)>);
    implements!(Learned => Clone + Debug + PartialEq + Send + Sync);
    functions! { Kernel:
        projected(Kernel, &[R]) -> Kernel;
        with_lengths(Kernel, &[f64]) -> Kernel;
    }
}

fn settings() {
    setters!(Svc, Svr, NuSvr, LinearSvc, LinearSvr => c(f64));
    setters!(NuSvc, NuSvr, OneClass => nu(f64));
    setters!(Svr, LinearSvr => epsilon(f64));
    setters!(Svc, NuSvc, Svr, NuSvr, OneClass => tol(f64));
    setters!(Ridge, RidgeClassifier, LinearSvc, LinearSvr => tol(f64));
    setters!(Svc, NuSvc, Svr, NuSvr, OneClass, Learner => warm_start(&Model));
    setters!(Svc, NuSvc, OneClass => probability(bool));
    setters!(Svc, Svr, OneClass, Ridge, RidgeClassifier => landmarks(usize));
    setters!(Svc, NuSvc, RidgeClassifier, Perceptron, LinearSvc => class_weights(ClassWeights));
    setters!(Ridge, RidgeClassifier, Perceptron, LinearSvc, LinearSvr => fit_intercept(bool));
    setters!(Ridge, RidgeClassifier => alpha(f64));
    setters!(Ridge => alphas(&[f64]));
    setters!(Perceptron => average(bool));
    setters!(Perceptron => shuffle(bool));
    setters!(LinearSvc, LinearSvr => squared_loss(bool));
    setters!(LinearSvc, LinearSvr => dual(bool));
    setters!(LinearSvc, LinearSvr => intercept_scaling(f64));
    setters!(LinearSvc => l1_penalty(bool));
    setters!(LinearSvc => crammer_singer(bool));
    variants!(ClassWeights: Equal, Balanced);
    functions!(ClassWeights: Given(Vec<(Label, f64)>) -> ClassWeights;);
    implements!(ClassWeights => Clone + Debug + Default + PartialEq + Send + Sync);
}

fn running<R: Send, W: FnOnce() -> R + Send>() {
    let _: fn(usize, W) -> R = with_threads;
    let _: fn(Arc<dyn Observer>, W) -> R = with_observer;
    functions! { Options:
        new() -> Options;
        memory(Options, usize) -> Options;
        time_limit(Options, Duration) -> Options;
        seed(Options, u64) -> Options;
        observer(Options, Arc<dyn Observer>) -> Options;
    }
    struct Quiet;
    impl Observer for Quiet {}
    functions!(Quiet: progress(&Quiet, &Progress) -> (); cancelled(&Quiet) -> bool;);
    fields!(Progress: stage: &'static str, fraction: f64, elapsed: Duration, violation: Option<f64>);
    fields!(Report: status: Status, objective: Option<f64>, duality_gap: Option<f64>, seconds: f64);
    fields!(Report: violation: Option<f64>, iterations: Option<u64>, kernel_evaluations: Option<u64>);
    variants!(Status: Converged, Stalled, IterationLimit, TimeLimit);
    functions!(Status: advice(Status) -> Option<&'static str>;);
    implements!(Options, Progress, Report => Clone + Debug + Send + Sync);
    implements!(Options, Report, Status => Default);
    implements!(Report => PartialEq);
    implements!(Status => Copy + Debug + Display + Ord);
}

fn searches<X: Into<Samples>>() {
    let _: fn(
        &[Learner],
        X,
        &Target,
        Option<&[f64]>,
        &Folds,
        Metric,
        &Options,
    ) -> Result<Vec<Result<Scores>>> = cross_validate;
    functions! { Folds:
        shuffled(usize, usize, u64) -> Result<Folds>;
        stratified(&Labels, usize, u64) -> Result<Folds>;
        from_splits(usize, Vec<(Vec<u32>, Vec<u32>)>) -> Result<Folds>;
        rows(&Folds) -> usize;
        splits(&Folds) -> &[Split];
    }
    functions! { Scores:
        folds(&Scores) -> &[f64];
        mean(&Scores) -> f64;
        deviation(&Scores) -> f64;
        status(&Scores) -> Status;
    }
    functions!(Metric: higher_is_better(Metric) -> bool;);
    variants!(Metric: Accuracy, BalancedAccuracy, F1, Auc, R2, Rmse, Mae);
    fields!(Split: train: Vec<u32>, test: Vec<u32>);
    implements!(Folds, Split, Scores => Clone + Debug + PartialEq + Send + Sync);
    implements!(Folds, Split => Eq);
    implements!(Metric => Copy + Debug + Display + Eq + Hash + FromStr<Err = Error>);
}

fn datasets<N: Into<String>, P: Into<Label>, L: Into<Learner>, V: IntoIterator<Item = f64>>() {
    functions! { Dataset:
        builder(Table) -> DatasetBuilder;
        rows(&Dataset) -> usize;
        table_rows(&Dataset) -> Vec<u32>;
        target(&Dataset) -> Target;
        kernel(&Dataset) -> &Kernel;
        learner(&Dataset) -> LearnerKind;
        notices(&Dataset) -> &[String];
        warnings(&Dataset) -> &[String];
        preparation_notices(&Dataset) -> Result<Vec<String>>;
        hold_out(&Dataset, f64, u64) -> Result<(Dataset, Dataset)>;
        folds(&Dataset, usize, u64) -> Result<Folds>;
        fit(&Dataset, L) -> Result<Model>;
        evaluate(&Dataset, &Model) -> Result<Evaluation>;
        cross_validate(&Dataset, L, &Folds) -> Result<CrossValidation>;
    }
    functions! { DatasetBuilder:
        target(DatasetBuilder, N) -> DatasetBuilder;
        weights(DatasetBuilder, N) -> DatasetBuilder;
        drop(DatasetBuilder, N) -> DatasetBuilder;
        treat_as(DatasetBuilder, N, ColumnRole) -> DatasetBuilder;
        positive(DatasetBuilder, P) -> DatasetBuilder;
        learner(DatasetBuilder, LearnerKind) -> DatasetBuilder;
        kernel(DatasetBuilder, Kernel) -> DatasetBuilder;
        scaling(DatasetBuilder, Scaling) -> DatasetBuilder;
        features(DatasetBuilder, Matrix) -> DatasetBuilder;
        zero_based(DatasetBuilder, bool) -> DatasetBuilder;
        build(DatasetBuilder) -> Result<Dataset>;
    }
    variants!(ColumnRole: Number, Date, Category, Text);
    variants!(Scaling: None, Standard, Range);
    variants!(Scaling: Log, Quantile);
    implements!(ColumnRole, Scaling => Copy + Debug + Eq);
    implements!(Scaling => Display);

    functions! { CrossValidation:
        scores(&CrossValidation, Metric) -> Option<&Scores>;
        status(&CrossValidation) -> Status;
    }
    let _ = |all: CrossValidation| drop::<Vec<(Metric, &Scores)>>(all.iter().collect());
    functions! { Tuner:
        new(L) -> Tuner;
        metric(Tuner, Metric) -> Tuner;
        folds(Tuner, Folds) -> Tuner;
        grid(Tuner, N, V) -> Tuner;
        tune(&Tuner, &Dataset) -> Result<Tuning>;
    }
    functions! { Tuning:
        learner(&Tuning) -> Learner;
        best(&Tuning) -> &Candidate;
        candidates(&Tuning) -> &[Candidate];
        ranked(&Tuning) -> Vec<&Candidate>;
        parameters(&Tuning) -> &[String];
        metric(&Tuning) -> Metric;
        is_complete(&Tuning) -> bool;
        seconds(&Tuning) -> f64;
    }
    functions! { Candidate:
        value(&Candidate, &str) -> Option<f64>;
        scores(&Candidate) -> Result<&Scores, &Error>;
        mean(&Candidate) -> f64;
    }
    functions!(Error: TimeLimit(String) -> Error;);
    implements!(Dataset, DatasetBuilder, CrossValidation, Tuner => Clone + Debug + Send + Sync);
    implements!(Tuning, Candidate => Debug + Send + Sync);
}

fn evaluations<X: Into<Samples>>() {
    functions! { Evaluation:
        of(&Model, X, &Target) -> Result<Evaluation>;
        new(&Model, &[Metric]) -> Evaluation;
        add(&mut Evaluation, X, &Target) -> Result<()>;
        rows(&Evaluation) -> usize;
        score(&Evaluation, Metric) -> Option<f64>;
        confusion(&Evaluation) -> Option<&Confusion>;
        outliers(&Evaluation) -> Option<usize>;
    }
    functions! { Confusion:
        classes(&Confusion) -> usize;
        count(&Confusion, usize, usize) -> u64;
        actual(&Confusion, usize) -> u64;
        predicted(&Confusion, usize) -> u64;
        correct(&Confusion) -> u64;
        unknown(&Confusion) -> u64;
        recall(&Confusion, usize) -> f64;
        precision(&Confusion, usize) -> f64;
        f1(&Confusion, usize) -> f64;
        accuracy(&Confusion) -> f64;
        balanced_accuracy(&Confusion) -> f64;
        macro_f1(&Confusion) -> f64;
    }
    implements!(Evaluation, Confusion => Clone + Debug + Send + Sync);
    implements!(Confusion => Eq);
}

fn decisions<X: Into<Samples>, L: Into<Learner>, G: Into<Labels>, T: Into<Threshold>>() {
    functions! { Calibrated:
        new(L) -> Calibrated;
        fit(&Calibrated, &Dataset) -> Result<Model>;
        fit_rows(&Calibrated, X, &Target, Option<&[f64]>) -> Result<Model>;
    }
    setters!(Calibrated => folds(Folds));
    setters!(Calibrated, AutoClassifier => threshold(T));
    setters!(AutoClassifier, AutoRegressor => groups(G));
    setters!(DatasetBuilder => groups(String));
    setters!(DatasetBuilder => ordered(String));
    functions!(Dataset: shuffling_warning(&Dataset) -> Option<String>;);
    functions!(Threshold: At(f64) -> Threshold; BestFor(Metric) -> Threshold;);
    functions! { Folds:
        grouped(&Labels, usize, u64) -> Result<Folds>;
        ordered(&[f64], usize) -> Result<Folds>;
    }
    functions! { Model:
        threshold(&Model) -> Option<f64>;
        with_threshold(&Model, f64) -> Result<Model>;
        has_intervals(&Model) -> bool;
        predict_intervals(&Model, X, f64) -> Result<Matrix>;
    }
    functions! { Evaluation:
        with_intervals(Evaluation, f64) -> Result<Evaluation>;
        wanted_coverage(&Evaluation) -> Option<f64>;
        coverage(&Evaluation) -> Option<f64>;
        mean_width(&Evaluation) -> Option<f64>;
    }
    functions! { Curves:
        of(&Model, X, &Target, usize) -> Result<Curves>;
        points(&Curves) -> &[OperatingPoint];
        at(&Curves, f64) -> OperatingPoint;
        positive_share(&Curves) -> f64;
        auc(&Curves) -> f64;
        average_precision(&Curves) -> f64;
        calibration(&Curves, usize) -> Option<Vec<CalibrationBin>>;
    }
    fields!(OperatingPoint: threshold: f64, recall: f64, precision: f64, false_positive_rate: f64);
    fields!(CalibrationBin: predicted: f64, observed: f64, rows: usize);
    variants!(Metric: AveragePrecision, LogLoss, Brier);
    implements!(Calibrated, Curves => Clone + Debug + Send + Sync);
    implements!(Threshold, OperatingPoint, CalibrationBin => Copy + Debug + PartialEq + Send + Sync);
    implements!(Threshold => From<f64> + From<Metric> + FromStr<Err = Error>);
    let _: fn(&Model, OnnxPrecision, f64) -> Result<Vec<u8>> = to_onnx_with_intervals;
}

fn models<X: Into<Samples>, Y: Into<Labels>, P: AsRef<Path>>() {
    functions! { Model:
        learner(&Model) -> LearnerKind;
        kernel(&Model) -> &Kernel;
        report(&Model) -> &Report;
        is_approximate(&Model) -> bool;
        notices(&Model) -> &[String];
        classes(&Model) -> &[Label];
        support_vectors(&Model) -> &Samples;
        support(&Model) -> Option<&[u32]>;
        coefficients(&Model) -> &Matrix;
        intercepts(&Model) -> &[f64];
        weights(&Model) -> Result<Matrix>;
        weight_norms(&Model) -> Result<Vec<f64>>;
        decision_values(&Model, X) -> Result<Matrix>;
        predict(&Model, X) -> Result<Vec<Label>>;
        predict_values(&Model, X) -> Result<Vec<f64>>;
        has_probabilities(&Model) -> bool;
        probabilities(&Model, X) -> Result<Matrix>;
        margins(&Model, X, Y) -> Result<Margins>;
        explain(&Model, X) -> Result<Vec<Explanation>>;
        explainer(&Model) -> Explainer;
        preparation(&Model) -> Option<&Preparation>;
        prepare(&Model, &Table) -> Result<Samples>;
        with_preparation(&Model, &Preparation) -> Result<Model>;
        save(&Model, P) -> Result<()>;
        load(P) -> Result<Model>;
        to_bytes(&Model) -> Result<Vec<u8>>;
        from_bytes(&[u8]) -> Result<Model>;
    }
    functions!(Margins: smallest_functional(&Margins) -> f64; smallest_geometric(&Margins) -> f64;);
    fields!(Margins: functional: Vec<f64>, geometric: Vec<f64>, slack: Vec<f64>);
    fields!(Margins: sides: Vec<Side>, weight_norms: Vec<f64>);
    variants!(Side: Outside, On, Inside, Wrong);
    implements!(Model, Margins => Clone + Debug + Send + Sync + 'static);
    implements!(Margins => PartialEq);
    implements!(Side => Copy + Debug + Display + Eq);
}

fn gaussian_processes<X: Into<Samples>, Y: Into<Labels>>(model: &Model) {
    use {GaussianProcessClassifier as Classifier, GaussianProcessRegressor as Regressor};
    functions! { Regressor:
        new(Kernel) -> Regressor;
        alpha(Regressor, f64) -> Regressor;
        normalize_y(Regressor, bool) -> Regressor;
        fit(&Regressor, X, &[f64]) -> Result<Model>;
        fit_weighted(&Regressor, X, &[f64], &[f64]) -> Result<Model>;
        fit_many(&Regressor, X, &Matrix, Option<&[f64]>) -> Result<Model>;
    }
    functions! { Classifier:
        new(Kernel) -> Classifier;
        one_vs_one(Classifier, bool) -> Classifier;
        class_weights(Classifier, ClassWeights) -> Classifier;
        fit(&Classifier, X, Y) -> Result<Model>;
        fit_weighted(&Classifier, X, Y, &[f64]) -> Result<Model>;
    }
    setters!(Regressor, Classifier => optimize(bool));
    setters!(Regressor, Classifier => length_per_column(bool));
    setters!(Regressor, Classifier => restarts(usize));
    setters!(Regressor, Classifier => tol(f64));
    setters!(Regressor, Classifier => max_iter(u64));
    setters!(Regressor, Classifier => landmarks(usize));
    setters!(Regressor, Classifier => options(Options));
    functions! { Learner:
        GaussianProcessRegressor(Regressor) -> Learner;
        GaussianProcessClassifier(Classifier) -> Learner;
    }
    variants!(LearnerKind: GaussianProcess);
    implements!(Regressor, Classifier => Clone + Debug + Send + Sync + Into<Learner>);

    let _: Result<Posterior> = model.posterior();
    functions! { Posterior:
        means(&Posterior<'static>, X) -> Result<Matrix>;
        variances(&Posterior<'static>, X) -> Result<Matrix>;
        covariance(&Posterior<'static>, X, usize) -> Result<Matrix>;
        draw(&Posterior<'static>, X, usize, usize, u64) -> Result<Matrix>;
        noise_variances(&Posterior<'static>) -> Vec<f64>;
        log_marginal_likelihood(&Posterior<'static>) -> f64;
    }
    implements!(Posterior => Copy + Debug + Send + Sync);
}

fn explanations<X: Into<Samples>, A: Into<Label>, B: Into<Label>>() {
    functions! { Explainer:
        background(Explainer, X) -> Explainer;
        classes(Explainer, A, B) -> Explainer;
        target(Explainer, usize) -> Explainer;
        examples(Explainer, usize) -> Explainer;
        texts(Explainer, bool) -> Explainer;
        options(Explainer, Options) -> Explainer;
        explain(&Explainer, X) -> Result<Vec<Explanation>>;
        monomial_weights(&Explainer) -> Result<Vec<(String, f64)>>;
        tuple_weights(&Explainer) -> Result<Vec<(String, f64)>>;
    }
    functions!(Explanation: importance(&[Explanation]) -> Vec<(String, f64)>;);
    fields!(Explanation: class: Option<Label>, against: Option<Label>, value: f64, baseline: f64);
    fields!(Explanation: features: Vec<FeatureShare>, exact: bool, intercept: f64);
    fields!(Explanation: examples: Vec<ExampleShare>, texts: Vec<TextExplanation>);
    fields!(FeatureShare: column: usize, name: String, value: String, share: f64);
    fields!(ExampleShare: support_vector: usize, row: Option<usize>, similarity: f64, share: f64);
    fields!(TextExplanation: name: String, letters: Vec<String>, positions: Vec<f64>);
    fields!(TextExplanation: alphabet: Vec<String>, changes: Vec<Vec<f64>>);
    fields!(TextExplanation: tuples: Vec<(String, f64)>);
    functions!(Explainer: neighbours(Explainer, usize) -> Explainer;);
    functions!(Explanation: word_importance(&[Explanation]) -> Vec<(String, f64)>;);
    functions! { TextExplanation:
        word_totals(&TextExplanation) -> Vec<(String, f64)>;
        marked(&TextExplanation, usize) -> String;
    }
    fields!(Explanation: prediction: Option<Label>, probability: Option<f64>, cutoff: Option<f64>);
    fields!(Explanation: neighbours: Vec<Neighbour>);
    fields!(Neighbour: support_vector: usize, row: Option<usize>, similarity: f64);
    fields!(Neighbour: label: Option<Label>, contents: Vec<(String, String)>);
    fields!(TextExplanation: text: String, words: Vec<WordShare>);
    fields!(WordShare: word: String, start: usize, share: f64);
    implements!(Neighbour, WordShare => Clone + Debug + PartialEq);
    implements!(Explainer, Explanation => Clone + Debug + Send + Sync);
    implements!(Explanation, FeatureShare, ExampleShare, TextExplanation => Clone + Debug + PartialEq);
}

fn errors(error: Error) {
    functions! { Error:
        Data(String) -> Error;
        Kernel(String) -> Error;
        NotSeparable(String) -> Error;
        ModelFile(String) -> Error;
        Unsupported(String) -> Error;
        TooLarge(String) -> Error;
        Callback(Failure) -> Error;
    }
    variants!(Error: Cancelled);
    match error {
        Error::Parameter { name, problem, .. } => drop::<(&'static str, String)>((name, problem)),
        Error::Io { context, cause, .. } => drop::<(String, std::io::Error)>((context, cause)),
        _ => {}
    }
    implements!(Error => std::error::Error + Send + Sync + 'static);
}

fn components() {
    functions! { KernelPca:
        new(Kernel) -> KernelPca;
        remove_zero_components(KernelPca, bool) -> KernelPca;
        tol(KernelPca, f64) -> KernelPca;
        max_iter(KernelPca, u64) -> KernelPca;
        fit(&KernelPca, Samples) -> Result<Model>;
        fit_weighted(&KernelPca, Samples, &[f64]) -> Result<Model>;
    }
    functions! { Nystroem:
        new(Kernel) -> Nystroem;
        fit(&Nystroem, Samples) -> Result<Model>;
        fit_on(&Nystroem, Samples, &[u32]) -> Result<Model>;
    }
    setters!(KernelPca, Nystroem => components(usize));
    setters!(KernelPca, Nystroem => options(Options));
    functions! { Model:
        advice(&Model) -> Option<String>;
        transform(&Model, Samples) -> Result<Matrix>;
        eigenvalues(&Model) -> Option<&[f64]>;
        variance_shares(&Model) -> Option<Vec<f64>>;
    }
    functions!(Learner: KernelPca(KernelPca) -> Learner; Nystroem(Nystroem) -> Learner;);
    variants!(LearnerKind: Pca, Nystroem);
    implements!(KernelPca, Nystroem => Clone + Debug + Send + Sync + Into<Learner>);
}

fn kernel_tests() {
    let _: [fn(Samples, Samples) -> Result<TestResult>; 2] = [two_sample_test, independence_test];
    functions! { TwoSampleTest:
        new() -> TwoSampleTest;
        kernel(TwoSampleTest, Kernel) -> TwoSampleTest;
        max_rows(TwoSampleTest, usize) -> TwoSampleTest;
        run(&TwoSampleTest, Samples, Samples) -> Result<TestResult>;
    }
    functions! { IndependenceTest:
        new() -> IndependenceTest;
        kernels(IndependenceTest, Kernel, Option<Kernel>) -> IndependenceTest;
        run(&IndependenceTest, Samples, Samples) -> Result<TestResult>;
    }
    setters!(TwoSampleTest, IndependenceTest => permutations(usize));
    setters!(TwoSampleTest, IndependenceTest => options(Options));
    functions! { DriftTest:
        new(TwoSampleTest) -> DriftTest;
        drop(DriftTest, String) -> DriftTest;
        treat_as(DriftTest, String, ColumnRole) -> DriftTest;
        skip_invalid(DriftTest, bool) -> DriftTest;
        scaling(DriftTest, Scaling) -> DriftTest;
        run(&DriftTest, &Table, &Table) -> Result<Drift>;
    }
    fields!(TestResult: statistic: f64, pvalue: f64, null_distribution: Vec<f64>);
    fields!(TestResult: kernels: Vec<Kernel>);
    fields!(Drift: rows: TestResult, columns: Vec<ColumnDrift>, notices: Vec<String>);
    fields!(Drift: rows_tested: [usize; 2]);
    fields!(ColumnDrift: name: String, statistic: f64, pvalue: f64, adjusted_pvalue: f64);
    fields!(ColumnDrift: change: String);
    implements!(TwoSampleTest, IndependenceTest => Clone + Debug + Default + Send + Sync);
    implements!(DriftTest, Drift, ColumnDrift, TestResult => Clone + Debug + Send + Sync);
}

fn files<P: AsRef<Path>, B: Read + Send + 'static>() {
    functions! { Reader:
        open(P, &ReadOptions) -> Result<Reader>;
        new(&str, B, &ReadOptions) -> Result<Reader>;
        name(&Reader) -> &str;
        format(&Reader) -> Format;
        names(&Reader) -> &[String];
        has_header(&Reader) -> bool;
        set_type(&mut Reader, usize, ColumnType) -> ();
        align(&mut Reader, bool, usize) -> ();
        read_all(&mut Reader) -> Result<Data>;
        next_batch(&mut Reader, usize) -> Result<Option<Data>>;
        take_notices(&mut Reader) -> Vec<String>;
    }
    functions! { Data:
        Table(Table) -> Data;
        Libsvm(LibsvmData) -> Data;
        Sequences(Sequences) -> Data;
        rows(&Data) -> usize;
    }
    fields!(LibsvmData: labels: Table, features: Matrix, zero_based: bool);
    fields!(Sequences: names: Strings, sequences: Strings);
    fields!(ReadOptions: format: Option<Format>, separator: Option<char>, decimal: Option<char>);
    fields!(ReadOptions: header: Option<bool>, skip: Option<u64>, quotes: Option<bool>);
    fields!(ReadOptions: encoding: Option<String>, sheet: Option<String>, day_first: Option<bool>);
    fields!(ReadOptions: missing: Vec<String>, not_missing: Vec<String>);
    fields!(ReadOptions: types: Vec<(String, ColumnType)>);
    variants!(Format: Delimited, Excel, Parquet, Npy, Arff, Libsvm, Fasta, Fastq);
    functions!(Format: is_table(Format) -> bool;);
    implements!(Data, LibsvmData, Sequences, ReadOptions => Clone + Debug + Send + Sync);
    implements!(ReadOptions => Default);
    implements!(Reader => Send);
    implements!(Format => Copy + Debug + Display + Eq + FromStr<Err = Error>);

    let _: fn(P) -> Result<Table> = read_table;
    let _: fn(P) -> Result<Model> = load_model;
    let _: fn(&Model, P) -> Result<()> = save_libsvm;
    let _: fn(&Model, OnnxPrecision) -> Result<Vec<u8>> = to_onnx;
    variants!(OnnxPrecision: Double, Single);
    implements!(OnnxPrecision => Copy + Debug + Default + Eq);
}

fn series() {
    functions! { Series:
        new(usize, Vec<Vec<f64>>) -> Result<Series>;
        rows(&Series) -> usize;
        channels(&Series) -> usize;
        row(&Series, usize) -> &[f64];
    }
    functions! { TableColumn:
        series(String, Series) -> TableColumn;
        as_series(&TableColumn) -> Option<&Series>;
    }
    functions!(Samples: beside(&Samples, Series) -> Result<Samples>;);
    functions!(Kernel: alignment(Option<f64>, Option<u32>) -> Kernel;);
    implements!(Series => Clone + Debug + PartialEq + Send + Sync + Into<Samples>);
    variants!(ColumnType: Structured);
    variants!(Format: Ts, Ucr);
}
