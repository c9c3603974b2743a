//! The `.mercer` file: round trips, damage, and writes that fail.

use std::{fs, io};

use mercer::Scaling;
use mercer::internal::{Affine, Input, InputColumn, Reason, Step};
use mercer::internal::{
    Calibration, Field, Head, Parameter, Parts, Place, Random, Scheme, Sigmoid, seal_model_file,
    write_atomically,
};
use mercer::{Kernel, Label, LearnerKind, Matrix, Model, Preparation, Samples, Status, Strings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn random_matrix(random: &mut Random, rows: usize, columns: usize, sparse: bool) -> Matrix {
    let values: Vec<f64> = (0..rows * columns).map(|_| random.normal()).collect();
    if !sparse {
        return Matrix::dense(rows, columns, values).unwrap();
    }
    let (mut offsets, mut indices) = (vec![0], Vec::new());
    for _ in 0..rows {
        indices.extend((0..columns as u32).filter(|_| random.below(2) == 0));
        offsets.push(indices.len());
    }
    let values = values[..indices.len()].to_vec();
    Matrix::sparse(columns, offsets, indices, values).unwrap()
}

/// A model of four classes with every part filled in.
fn full_parts(random: &mut Random, rows: usize, sparse: bool) -> Parts {
    let classes = vec!["=\"é\"\n".into(), Label::Integer(i64::MIN), 0.1.into(), true.into()];
    let head = Head::vote(classes, Scheme::OneVsOne);
    let fields = [("size", 0..1), ("left out", 1..1), ("colour", 1..3)]
        .map(|(name, span)| Field { name: name.into(), place: Place::Numbers(span) });
    let basis = Samples::from(random_matrix(random, rows, 3, sparse));
    let basis = basis.with_fields(fields.into()).unwrap();
    let (kernel, beta) = (Kernel::rbf(random.uniform()), random_matrix(random, 6, rows, !sparse));
    let intercepts = (0..6).map(|_| random.normal()).collect();
    let mut parts = Parts::new(LearnerKind::NuSvc, head, kernel, basis, beta, intercepts);
    let parameters = [
        ("C", Parameter::Number(f64::INFINITY)),
        ("max_iter", Parameter::Count(u64::MAX)),
        ("average", Parameter::Flag(true)),
        ("loss", Parameter::Choice("inf".into())),
        ("class_weight", Parameter::PerClass(vec![random.normal(), -0.0, 5e-324, f64::NAN])),
    ];
    parts.record.parameters = parameters.map(|(name, value)| (name.into(), value)).into();
    parts.record.support = Some((0..rows as u32).map(|row| 3 * row).collect());
    parts.record.support_targets = Some((0..rows).map(|row| (row % 4) as f64).collect());
    let sigmoids = (0..6).map(|_| Sigmoid { a: -random.uniform(), b: random.normal() });
    parts.head.calibrate(Some(Calibration::Sigmoids(sigmoids.collect()))).unwrap();
    parts.record.report.status = Status::TimeLimit;
    parts.record.report.objective = Some(random.normal());
    parts.record.report.duality_gap = Some(f64::INFINITY);
    parts.record.report.violation = Some(random.uniform());
    parts.record.report.iterations = Some(7);
    parts.record.report.kernel_evaluations = Some(1 << 60);
    parts.record.report.seconds = random.uniform();
    parts.record.notices = vec!["a notice".into()];
    parts
}

fn sample_bytes() -> Vec<u8> {
    Model::from_parts(full_parts(&mut Random::new(0), 4, true)).unwrap().to_bytes().unwrap()
}

fn assert_round_trip(model: &Model, x: &Samples) {
    let bytes = model.to_bytes().unwrap();
    let loaded = Model::from_bytes(&bytes).unwrap();
    // Debug shows every part, and numbers in full, but for the values of matrices.
    assert_eq!(format!("{:?}", loaded.parts()), format!("{:?}", model.parts()));
    assert_eq!(loaded.support_vectors(), model.support_vectors());
    assert_eq!(loaded.coefficients(), model.coefficients());
    assert_eq!(loaded.to_bytes().unwrap(), bytes);
    let bits = |model: &Model| -> Vec<u64> {
        model.decision_values(x).unwrap().to_vec().into_iter().map(f64::to_bits).collect()
    };
    assert_eq!(bits(&loaded), bits(model));
}

fn refusal(bytes: &[u8]) -> String {
    Model::from_bytes(bytes).unwrap_err().to_string()
}

/// The file with `from` replaced by `to` in its header, and a checksum to match.
fn edited(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let end = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    let header = str::from_utf8(&bytes[8..end]).unwrap();
    assert!(header.contains(from), "{from} is not in {header}");
    let header = header.replacen(from, to, 1);
    let mut bytes =
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &bytes[end..]].concat();
    seal_model_file(&mut bytes);
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_part_comes_back_bit_for_bit(seed: u64, rows in 0..6usize, sparse: bool) {
        let mut random = Random::new(seed);
        let model = Model::from_parts(full_parts(&mut random, rows, sparse)).unwrap();
        assert_round_trip(&model, &random_matrix(&mut random, 5, 3, false).into());
    }

    #[test]
    fn damage_under_a_true_checksum_is_refused_or_harmless(
        place: prop::sample::Index,
        digit in b'0'..=b'9',
    ) {
        let mut bytes = sample_bytes();
        let counts = |at: &usize| bytes[*at].is_ascii_digit() || bytes[*at] < 4;
        let places: Vec<_> = (8..bytes.len()).filter(counts).collect();
        bytes[*place.get(&places)] = digit;
        seal_model_file(&mut bytes);
        match Model::from_bytes(&bytes) {
            Ok(model) => drop(model.predict(model.support_vectors())),
            Err(error) => prop_assert!(matches!(error, mercer::Error::ModelFile(_))),
        }
    }
}

#[test]
fn features_near_a_million_keep_their_decision_values() {
    let x = Matrix::from_rows(&[[1e6 + 0.1, 1e6 - 0.7], [1e6 + 1.0 / 3.0, 1e6]]).unwrap();
    let beta = Matrix::from_rows(&[[1.0 / 7.0, -0.3]]).unwrap();
    for kernel in [Kernel::rbf(0.1), Kernel::linear(), Kernel::polynomial(2, 1e-7, 1.0 / 3.0)] {
        let (basis, b) = (x.clone().into(), vec![0.1]);
        let mut parts =
            Parts::new(LearnerKind::Svr, Head::regress(), kernel, basis, beta.clone(), b);
        parts.head.calibrate(Some(Calibration::LaplaceScale(0.3))).unwrap();
        assert_round_trip(&Model::from_parts(parts).unwrap(), &x.clone().into());
    }
}

#[test]
fn texts_come_back_beside_numbers() {
    let texts = vec![Strings::new(["", "naïve\0", "GATTACA"]), Strings::new(["a", "b", ""])];
    let numbers = random_matrix(&mut Random::new(0), 3, 1, false);
    let x = Samples::mixed(numbers, texts).unwrap().with_names(["n", "free text", "t"]).unwrap();
    let kernel = r#"on(rbf(gamma=2), n) + 0.5 * on(spectrum(k=2), "free text")"#.parse().unwrap();
    let beta = Matrix::from_rows(&[[1.0, -2.0, 3.0]]).unwrap();
    let mut parts =
        Parts::new(LearnerKind::OneClass, Head::detect(), kernel, x.clone(), beta, vec![0.0]);
    parts.head.calibrate(Some(Calibration::DensityMarks(vec![-0.1, 0.0, 1.0 / 3.0]))).unwrap();
    assert_round_trip(&Model::from_parts(parts).unwrap(), &x);
}

#[test]
fn preparations_come_back() {
    let random = &mut Random::new(0);
    let affine = Affine { shift: 0.1, scale: 1.0 / 3.0 };
    let steps = [
        (
            "day",
            Step::Number { fill: Some(0.7), scaler: affine.into(), is_date: false, added: vec![] },
        ),
        ("id", Step::LeftOut(Reason::Identifier)),
        ("zone", Step::Category(vec!["1".into(), "2".into()])),
        ("y", Step::LeftOut(Reason::Target)),
    ];
    let columns = steps.map(|(name, step)| InputColumn { name: name.into(), step }).into();
    let table = Preparation::new(Input::Table { columns, has_header: true }, Scaling::Standard);
    let rows = random_matrix(random, 9, 3, true);
    for (preparation, x) in [
        (table.with_targets(vec![affine; 6]), Matrix::from_rows(&[[0.5, 2.0]]).unwrap()),
        (Preparation::of_indexed(&rows, 0, Scaling::Range), rows.clone()),
        (Preparation::of_indexed(&rows, 0, Scaling::Log), rows.clone()),
        (Preparation::of_indexed(&rows, 1, Scaling::Quantile), rows.clone()),
        (Preparation::of_indexed(&rows, 1, Scaling::None), rows.clone()),
    ] {
        let mut parts = full_parts(random, 4, false);
        parts.preparation = Some(preparation);
        assert_round_trip(&Model::from_parts(parts).unwrap(), &x.into());
    }
}

#[test]
fn a_model_with_the_users_own_function_is_no_file() {
    let mut parts = full_parts(&mut Random::new(0), 4, false);
    parts.expansion.kernel = Kernel::pairwise(|x, z| x[0] * z[0]) + Kernel::rbf(0.5);
    let model = Model::from_parts(parts).unwrap();
    assert!(model.to_bytes().unwrap_err().to_string().contains("function of your own"));
    let bytes = model.to_bytes_with_functions().unwrap();
    assert!(refusal(&bytes).contains("unpickle"));
    let back = Model::from_bytes_with_functions(&bytes, &model.kernel().user_functions()).unwrap();
    assert_eq!(back.kernel(), model.kernel());
}

/// These files stand for those that users have. Never write them again.
#[test]
fn files_of_version_1_still_open() {
    let check = |bytes: &[u8], x: Samples, wanted: &[f64]| {
        let model = Model::from_bytes(bytes).unwrap();
        let found = model.decision_values(x).unwrap().to_vec();
        assert_eq!(found.len(), wanted.len());
        found.iter().zip(wanted).for_each(|(a, b)| assert!((a - b).abs() < 1e-6, "{found:?}"));
        model
    };
    let numbers = |row: &[f64]| Matrix::from_rows(&[row]).unwrap();

    // Prepared, the row is (1, 1, 0, "aba"), and the basis (1, 1, 0, "abab") and (0, 0, 1, "ba").
    let x = Samples::mixed(numbers(&[12.0]), vec![Strings::new(["red"]), Strings::new(["aba"])]);
    let wanted = (1.0 + 2.0 * 3.0) - 0.5 * ((-1.5f64).exp() + 2.0) + 0.25;
    check(include_bytes!("version_1/table.mercer"), x.unwrap(), &[wanted]);

    // Prepared, the row is (2, 0, 0.5), so (⟨x, z⟩ + 1)² is 9 at (1, 0, 0) and 4 at (0, 0, 2).
    let (x, wanted) = (numbers(&[14.0, 7.0, 0.5]).into(), [9.0, 4.0, 5.0, 1.0, 2.0, 3.0]);
    let model = check(include_bytes!("version_1/classes.mercer"), x, &wanted);
    assert_eq!(model.record().parameters["C"], Parameter::Number(f64::INFINITY));
    assert_eq!((model.report().status, model.has_probabilities()), (Status::TimeLimit, true));

    let (x, wanted) = (numbers(&[0.0, 0.0]), 0.5 * (-2.5f64).exp());
    let model = check(include_bytes!("version_1/one_class.mercer"), x.clone().into(), &[wanted]);
    assert_eq!(model.probabilities(x).unwrap().to_vec(), [0.5, 0.5]);
}

#[test]
fn any_changed_byte_is_refused() {
    let bytes = sample_bytes();
    for at in 0..bytes.len() {
        for flip in [0x01, 0x20, 0xff] {
            let mut changed = bytes.clone();
            changed[at] ^= flip;
            assert!(refusal(&changed).contains("damaged"), "byte {at}: {}", refusal(&changed));
        }
    }
}

#[test]
fn a_file_cut_anywhere_or_added_to_is_refused() {
    let bytes = sample_bytes();
    (1..bytes.len()).for_each(|end| assert!(refusal(&bytes[..end]).contains("cut short"), "{end}"));
    assert!(refusal(&[]).contains("empty"));
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("added to"));
    assert!(refusal(b"species,island\nAdelie,Dream\n").contains("not a mercer model"));
}

#[test]
fn a_file_from_a_later_release_opens_unless_it_needs_more() {
    let bytes = sample_bytes();
    let more = edited(&bytes, r#"\"learner\""#, r#"\"comment\":[{}],\"learner\""#);
    assert_eq!(Model::from_bytes(&more).unwrap().to_bytes().unwrap(), bytes);
    let message = refusal(&edited(&bytes, r#"\"version\":1"#, r#"\"version\":2"#));
    assert!(message.contains("version 2") && message.contains("upgrade"), "{message}");
    let message = refusal(&edited(&bytes, r#"\"requires\":["#, r#"\"requires\":[\"holograms\","#));
    assert!(message.contains("\"holograms\"") && message.contains("upgrade"), "{message}");
}

#[test]
fn a_kernel_that_the_first_release_lacks_is_required_by_name() {
    let saved = |expression: &str| {
        let mut parts = full_parts(&mut Random::new(0), 4, false);
        parts.expansion.kernel = expression.parse().unwrap();
        Model::from_parts(parts).unwrap().to_bytes().unwrap()
    };
    let header = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\\', "");
    assert!(!header(&saved("rbf(gamma=1) + matern()")).contains("kernel:"));
    let bytes = saved("tanimoto() + 2 * exp(tanimoto() * on(periodic(), size))");
    assert!(header(&bytes).contains(r#"["sparse","kernel:tanimoto","kernel:periodic","prob"#));
    assert!(Model::from_bytes(&bytes).is_ok());
    let message = refusal(&edited(&bytes, "kernel:periodic", "kernel:wavelet"));
    assert!(message.contains("wavelet") && message.contains("upgrade"), "{message}");
}

#[test]
fn parts_that_contradict_the_model_are_refused() {
    let (bytes, learner) = (sample_bytes(), r#"\"learner\""#);
    let with =
        |part: &str| edited(&bytes, learner, &format!("{},{learner}", part.replace('"', "\\\"")));
    let learned = |column: usize| {
        with(&format!(
            r#""learned":{{"metric":"accuracy","score":1,"baseline_score":0,"validation_rows":9,"beats_chance":true,"importances":[[{column},1]]}}"#
        ))
    };
    assert!(Model::from_bytes(&learned(2)).is_ok());
    for (damaged, reason) in [
        (learned(3), "importance"),
        (with(r#""intervals":{"spread":null,"errors":[]}"#), "intervals"),
        (with(r#""threshold":0.5"#), "threshold"),
        (with(r#""summand_rows":[1,3]"#), "expansions"),
        (edited(&bytes, r#"\"texts\":0"#, r#"\"texts\":0,\"kinds\":[\"series\"]"#), "kinds"),
    ] {
        let message = refusal(&damaged);
        assert!(message.contains("damaged") && message.contains(reason), "{message}");
    }
}

#[test]
fn sizes_that_a_file_only_claims_are_refused() {
    let bytes = sample_bytes();
    for (from, to) in [
        (r#"\"texts\":0"#, r#"\"texts\":4000000000000"#),
        (r#"\"columns\":3"#, r#"\"columns\":4000000000000"#),
        (r#""shape":[6]"#, r#""shape":[6000000000000]"#),
        (r#"\"end\":3"#, r#"\"end\":3000000000"#),
    ] {
        assert!(refusal(&edited(&bytes, from, to)).contains("damaged"), "{to}");
    }
    let wide = edited(&bytes, r#"\"columns\":3"#, r#"\"columns\":4000000000"#);
    let named = edited(&wide, r#"\"end\":3"#, r#"\"end\":4000000000"#);
    assert!(Model::from_bytes(&wide).is_ok() && refusal(&named).contains("4000000000 columns"));
    let empty = Model::from_parts(full_parts(&mut Random::new(0), 0, false)).unwrap();
    for shape in ["[0,4000000000]", "[4000000000,0]"] {
        assert!(refusal(&edited(&empty.to_bytes().unwrap(), "[0,3]", shape)).contains("damaged"));
    }
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.mercer");
    assert!(Model::load(&path).unwrap_err().to_string().contains("m.mercer"));
    let model = Model::from_bytes(&sample_bytes()).unwrap();
    assert!(model.save(path.join("below")).unwrap_err().to_string().contains("below"));
    model.save(&path).unwrap();
    assert_eq!(Model::load(&path).unwrap().classes(), model.classes());
    fs::write(&path, &sample_bytes()[..500]).unwrap();
    assert!(Model::load(&path).unwrap_err().to_string().contains("m.mercer: "));
}

#[test]
fn a_write_that_fails_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.mercer");
    fs::write(&path, "earlier").unwrap();
    let outcome = write_atomically(&path, |file| {
        file.write_all(&vec![0; 1 << 20])?;
        // This is what a kill now would leave.
        assert_eq!(fs::read(&path)?, b"earlier");
        Err::<(), _>(io::ErrorKind::StorageFull.into())
    });
    assert!(outcome.unwrap_err().to_string().contains("m.mercer"));
    assert_eq!(fs::read(&path).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_follows_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "earlier").unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real", &link).unwrap();
    write_atomically(&link, |file| file.write_all(b"later")).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"later");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
