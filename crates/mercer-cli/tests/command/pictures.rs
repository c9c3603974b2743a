use crate::workspace::{Workspace, assert_says, noise};

fn svg(here: &Workspace, arguments: &str) -> String {
    here.succeeds(&format!("plot m {arguments} -o p.svg"));
    let svg = String::from_utf8(here.read("p.svg")).unwrap();
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{arguments}");
    svg
}

#[test]
fn each_kind_is_drawn_in_the_users_names_and_units() {
    let here = Workspace::new();
    let vectors =
        here.json("train penguins.csv -t species -o m")["support_vectors"].as_u64().unwrap();
    let boundary = svg(&here, "penguins.csv --columns bill_length_mm,body_mass_g");
    assert_says(&boundary, &[">bill_length_mm<", ">5000<", ">Chinstrap<", "A slice"]);
    let rings = boundary
        .lines()
        .filter(|line| line.starts_with("<circle") && line.contains("fill=\"none\""));
    assert_eq!(rings.count() as u64, vectors + 1, "one more is in the legend");

    assert_says(
        &svg(&here, "penguins.csv --kind lift --classes Adelie,Chinstrap"),
        &["separating plane", "nearest"],
    );
    assert_says(&svg(&here, "penguins.csv --kind margins"), &["Of 344 rows"]);
    assert_says(
        &svg(&here, "penguins.csv --kind confusion"),
        &["of 344 rows are right", "true class"],
    );
    assert_says(&svg(&here, "penguins.csv --kind gram"), &["k(x, z)", ">Gentoo<"]);
    let explained = svg(&here, "penguins.csv --kind explanation --row 2");
    assert_says(
        &explained,
        &[
            "row 2: predicted Adelie",
            "for Adelie",
            ">bill_length_mm = 39.5<",
            ">island = Torgersen<",
        ],
    );
    assert_says(&svg(&here, "penguins.csv --kind search"), &["best of 25 settings", ">gamma<"]);
    here.succeeds("plot m penguins.csv --kind confusion -o p.PNG");
    assert!(here.read("p.PNG").starts_with(b"\x89PNG"));

    here.fails("plot m penguins.csv -o p.gif", 2, &[".svg or .png"]);
    here.fails("plot m penguins.csv --columns island -o p.svg", 1, &["\"island\"", "axis"]);

    here.succeeds("train penguins.csv -t body_mass_g -o m");
    assert_says(
        &svg(&here, "penguins.csv --columns flipper_length_mm"),
        &["tube", ">body_mass_g<"],
    );
    assert_says(&svg(&here, "penguins.csv"), &["background is the prediction"]);
}

#[test]
fn curves_and_columns_are_drawn_for_any_classes() {
    let here = Workspace::new();
    here.succeeds("train penguins.csv -t species --probabilities -o m");
    let draw = |arguments: &str| svg(&here, &format!("penguins.csv --kind {arguments}"));
    assert_says(&draw("roc"), &[">Adelie: ", ">Gentoo: 1.000<"]);
    assert_says(
        &draw("precision-recall --classes Gentoo"),
        &["average precision for Gentoo is 1.000"],
    );
    assert_says(&draw("calibration --classes Adelie,Gentoo"), &["344 rows", ">Gentoo<"]);
    assert_says(&draw("importance"), &[">bill_length_mm<", ">island<"]);
    assert_says(&draw("dependence"), &["Dependence on bill_length_mm", ">45<"]);
    assert_says(&draw("dependence --columns island"), &[">Torgersen<"]);
    here.fails(
        "plot m penguins.csv --kind roc --classes Emperor -o p.svg",
        1,
        &["no class \"Emperor\""],
    );
    here.fails(
        "plot m penguins.csv --kind dependence --columns sex,year -o p.svg",
        1,
        &["one column"],
    );

    here.succeeds("train penguins.csv -t species -o m");
    here.fails("plot m penguins.csv --kind calibration -o p.svg", 1, &["with --probabilities"]);
    here.succeeds("train penguins.csv -t body_mass_g -o m");
    here.fails("plot m penguins.csv --kind roc -o p.svg", 1, &["needs a classifier"]);
}

#[test]
fn the_boundary_takes_the_column_that_matters_though_it_is_mostly_zero() {
    let here = Workspace::new();
    let line = |row: usize| {
        let spent = if row.is_multiple_of(5) { 20 + row % 17 } else { 0 };
        format!("{},{},{},{spent},{}\n", row * 7 % 31, row * 11 % 37, row * 13 % 41, spent > 0)
    };
    here.write("t.csv", format!("a,b,c,spent,y\n{}", String::from_iter((0..100).map(line))));
    here.succeeds("train t.csv -o m");
    assert_says(&svg(&here, "t.csv"), &[">spent<", "100% lie in the region"]);
}

#[test]
fn a_quadratic_model_lifts_exactly_and_labels_stay_text() {
    let here = Workspace::new();
    here.write("t.csv", "a,b,y\n1,1,<b>&\n-1,-1,<b>&\n1,-1,odd\n-1,1,odd\n");
    here.succeeds("train t.csv --kernel poly(degree=2) -o m");
    assert_says(
        &svg(&here, "t.csv --kind lift"),
        &["exactly the plane", "√2 x₁x₂", ">&lt;b&gt;&amp;<"],
    );
}

#[test]
fn many_rows_are_thinned() {
    let here = Workspace::new();
    here.write("few.csv", noise(50));
    here.write("many.csv", noise(20_000));
    here.succeeds("train few.csv -o m");
    let picture = svg(&here, "many.csv");
    assert_says(&picture, &["3,000 of the 20,000 rows"]);
    assert!(picture.len() < 600_000);
}
