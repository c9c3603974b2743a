//! Tables as a kernel sees them.

use mercer::internal::{Affine, MissingSpellings, Recipe};
use mercer::{Kernel, Label, Labels, LinearSvr, Model, Preparation, Ridge, Table, TableColumn};

use crate::*;

fn fruit() -> Table {
    Table::new(vec![
        TableColumn::numbers("grams", vec![10.0, 30.0, f64::NAN, 10.0, 30.0]),
        TableColumn::text("skin", ["red", "green", "red", "green", "red"].map(Some)),
        TableColumn::numbers("price", vec![1.0, 5.0, 3.0, 1.0, 5.0]),
    ])
    .unwrap()
}

#[test]
fn numbers_are_standardised_and_categories_encoded_for_any_kernel_on_numbers() {
    let expected = matrix(&[
        [-1.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
        [-1.0, 1.0, 0.0],
        [1.0, 0.0, 1.0],
    ]);
    for k in [Kernel::linear(), Kernel::pairwise(|x, z| x[0] * z[0])] {
        let preparation = Preparation::learn(&fruit(), &["price"], &k).unwrap();
        assert_eq!(preparation.column_names(), ["grams", "skin"]);
        assert_eq!(*preparation.prepare(&fruit()).unwrap().numbers(), expected);
    }
}

#[test]
fn a_model_keeps_its_preparation_and_the_units_of_its_target() {
    let (table, k) = (fruit(), Kernel::linear());
    let preparation = Preparation::learn(&table, &["price"], &k).unwrap();
    let (x, y) = (preparation.prepare(&table).unwrap(), table.numbers("price").unwrap());
    // As if it came from a model that the command had fitted to a standardised target.
    let borrowed = preparation.with_targets(vec![Affine { shift: 7.0, scale: 9.0 }]);
    let new_row = Table::new(vec![
        TableColumn::text("skin", [Some("green")]),
        TableColumn::numbers("grams", vec![40.0]),
    ])
    .unwrap();
    let fits = [Ridge::new(k).alpha(1e-6).fit(&x, &y), LinearSvr::new().c(1e3).fit(&x, &y)];
    for fit in fits {
        let bytes = fit.unwrap().with_preparation(&borrowed).unwrap().to_bytes().unwrap();
        let model = Model::from_bytes(&bytes).unwrap();
        let found = model.predict_values(model.prepare(&new_row).unwrap()).unwrap();
        assert_close(&found, &[7.0], 1e-2, "the price is grams / 5 − 1");
    }
}

#[test]
fn a_preparation_that_did_not_make_the_rows_is_refused() {
    let learn = |table: &Table| Preparation::learn(table, &["price"], &Kernel::linear()).unwrap();
    let x = learn(&fruit()).prepare(&fruit()).unwrap();
    let model = Ridge::new(Kernel::linear()).fit(x, &[1.0; 5]).unwrap();
    assert_refused(model.with_preparation(&learn(&fruit().select(&[0, 1, 4]))), "not fitted");
}

#[test]
fn a_target_is_read_whole_or_refused_with_its_place() {
    assert_eq!(fruit().labels("price").unwrap(), Labels::new([1, 5, 3, 1, 5]));
    assert_eq!(fruit().labels("skin").unwrap().classes(), ["green", "red"]);
    assert_refused(fruit().labels("grams"), "row 3, column \"grams\" has a missing value");
    assert_refused(fruit().numbers("skin"), "row 1, column \"skin\": \"red\" is not a number");
    assert_refused(Table::new(vec![TableColumn::numbers("a", vec![1.0]); 2]), "called \"a\"");
}

#[test]
fn any_whole_number_is_a_label() {
    assert_eq!(Labels::new([10usize, 9, 10]).classes(), [Label::Integer(9), Label::Integer(10)]);
    assert_eq!(Label::from(u64::MAX), "18446744073709551615");
}

#[test]
fn a_code_for_gaps_leaves_dates_alone() {
    let table = Table::new(vec![TableColumn::dates("born", vec![9999.0, 10_001.0])]).unwrap();
    let missing = MissingSpellings { missing: vec!["9999".into()], ..MissingSpellings::default() };
    let plan = Recipe { missing, ..Recipe::default() }.plan(&table).unwrap();
    let x = plan.learn(&table, None).unwrap().prepare(&table).unwrap();
    assert_eq!(x.numbers().to_vec(), [-1.0, 1.0]);
}

#[test]
fn a_matrix_shows_its_first_values() {
    let tall = Matrix::dense(9, 1, Vec::from_iter((0..9).map(f64::from))).unwrap();
    assert!(format!("{tall:?}").ends_with("[6.0], [7.0], …])"));
    assert_eq!(format!("{:?}", as_sparse(&matrix(&[[0.0, 2.5]]))), "Matrix(1 × 2: [[0.0, 2.5]])");
}

#[test]
fn a_histogram_that_scaling_made_negative_is_blamed_on_the_scaling() {
    let table = Table::new(vec![TableColumn::numbers("n", vec![1.0, 5.0])]).unwrap();
    let scaled = Preparation::learn(&table, &[], &Kernel::linear()).unwrap().prepare(&table);
    assert_refused(kernel("chi2()").gram(scaled.unwrap()), "\"n\" has some after scaling");
}
