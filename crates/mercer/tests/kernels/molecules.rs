//! Fingerprints and molecules, against their definitions and values worked by hand.

use mercer::{Dataset, Kernel, LearnerKind, Matrix, Ridge, Samples, Svr, Table, TableColumn};

use crate::*;

fn between(radius: u32, x: &str, z: &str) -> f64 {
    let found = Kernel::molecule(radius).gram_between(Strings::new([x]), Strings::new([z]));
    found.unwrap_or_else(|error| panic!("{error}")).to_vec()[0]
}

#[test]
fn tanimoto_takes_any_sign_and_minmax_does_not() {
    let x = matrix(&[[1.0, -2.0], [3.0, 1.0], [0.0, 0.0]]);
    let expected = [1.0, 1.0 / 14.0, 0.0, 1.0 / 14.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    assert_close(&Kernel::tanimoto().gram(&x).unwrap().to_vec(), &expected, 1e-15, "tanimoto");
    assert_refused(Kernel::minmax().gram(&x), "no negative values");
    assert_refused(Kernel::tanimoto().gram(matrix(&[[1e200]])), "overflows");
}

/// So many rows are multiplied as bits where the processor can. One new row holds counts.
#[test]
fn values_on_bits_are_exact() {
    for (rows, columns, set) in [(1030, 150, 0.4), (1030, 900, 0.03), (9, 5, 0.5)] {
        let mut random = Random::new(1);
        let bits = Vec::from_iter((0..rows * columns).map(|_| f64::from(random.uniform() < set)));
        let mut new = bits[..3 * columns].to_vec();
        new[columns..][..3].copy_from_slice(&[2.0, 0.25, 3.0]);
        let x = Matrix::dense(3, columns, new.clone()).unwrap();
        let z = Matrix::dense(rows, columns, bits.clone()).unwrap();
        type Term = fn(f64, f64) -> f64;
        for (k, term) in
            [(Kernel::tanimoto(), (|a, b| a * b) as Term), (Kernel::minmax(), f64::min)]
        {
            let m = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(&a, &b)| term(a, b)).sum::<f64>();
            let value = |a, b| m(a, b) / (m(a, a) + m(b, b) - m(a, b)).max(1e-9);
            let row = |a| bits.chunks(columns).map(move |b| value(a, b));
            let expected = Vec::from_iter(new.chunks(columns).flat_map(row));
            for (x, z) in [(x.clone(), z.clone()), (as_sparse(&x), as_sparse(&z))] {
                assert_close(&k.gram_between(x, z).unwrap().to_vec(), &expected, 1e-15, &k);
            }
        }
    }
}

#[test]
fn molecules_have_the_values_worked_by_hand() {
    // Ethanol has CH₃, CH₂ and OH, and propanol has another CH₂.
    assert_eq!(between(0, "CCO", "CCCO"), 3.0 / 4.0);
    // With their neighbours, they share the two ends.
    assert_eq!(between(1, "CCO", "CCCO"), 5.0 / 9.0);
    assert_eq!(between(2, "CCCO", "CCO"), 5.0 / 16.0);
    // Five of benzene's CH are in pyridine. No atom of a ring is like one outside it.
    assert_eq!(between(0, "c1ccccc1", "c1ccncc1"), 5.0 / 7.0);
    assert_eq!(between(0, "C1CC1CCC1CC1", "C1CCCCC1"), 4.0 / 10.0);
    assert_eq!(between(0, "C[NH3+]", "CN"), 1.0 / 3.0);
}

#[test]
fn every_spelling_is_the_same_molecule() {
    let molecules: [&[&str]; 15] = [
        &["Oc1ccccc1", "C1=CC=C(O)C=C1", "c%11ccc(cc%11)[OH]", "OC1:C:C:C:C:C:1", "Oc1=cc=cc=c1"],
        &["c1cc[nH]c1", "N1C=CC=C1", "[H]n1cccc1", "C=1C=CNC=1", "c%(123)cc[nH:7]c%(123)"],
        &["Cn1cnc2c1c(=O)n(C)c(=O)n2C", "CN1C=NC2=C1C(=O)N(C(=O)N2C)C"],
        &["C[N+](=O)[O-]", "CN(=O)=O", "[O-][N+](C)=O"],
        &["[O-][n+]1ccccc1", "O=n1ccccc1", "O=N1=CC=CC=C1"],
        &["CS(C)=O", "C[S+]([O-])C", "C[S@](=O)C"],
        &["CN=[N+]=[N-]", "CN=N#N"],
        &["OCl(=O)(=O)=O", "O[Cl+3]([O-])([O-])[O-]"],
        &["N[C@@H](C)C(=O)O", "C[C@TH1H](N)C(O)=O", "[2H]OC(=O)C([H])([13CH3])N"],
        &["C/C=C\\C", "CC=CC", " CC=CC\t", "C1.C1=CC", "CC=CC |c:1|"],
        &["[Na+].[Cl-]", "[Cl-].[Na+1]"],
        &["[Ca++]", "[Ca+2]"],
        &["[H][H]", "[HH]"],
        &["c1cc[se]c1", "C1=C[Se]C=C1"],
        &["[NH3]->[Pt]<-[NH3]", "[NH3][Pt][NH3]"],
    ];
    for (at, spellings) in molecules.iter().enumerate() {
        for spelling in *spellings {
            assert_eq!(between(4, spelling, spellings[0]), 1.0, "{spelling}");
            assert!(between(4, spelling, molecules[(at + 1) % molecules.len()][0]) < 1.0);
        }
    }
}

#[test]
fn invalid_smiles_name_their_row_and_character() {
    let faults = [
        ("CC(C", "character 3, '(', opens a branch"),
        ("CC)C", "character 3, ')', closes no branch"),
        ("CC()C", "character 4, ')', stands where an atom"),
        ("CC1CC", "character 3, '1', opens a ring"),
        ("C=1CC#1", "character 7, '1', closes a ring with another bond"),
        ("C11", "character 3, '1', joins an atom to itself"),
        ("C1C1", "character 1, 'C', begins an atom that is joined twice"),
        ("C%1C", "character 2, '%', needs a ring number"),
        ("CC=", "character 3, '=', needs an atom"),
        ("C==C", "character 3, '=', stands where an atom"),
        ("CNa", "character 3, 'a', is no atom"),
        ("C[Xx]", "character 3, 'X', begins no element"),
        ("C[NH3+", "character 2, '[', opens an atom"),
        ("C[C?]", "character 4, '?', has no meaning"),
        ("\u{a0}CC–O", "character 4, '–', has no meaning"),
        ("CCO ethanol", "character 4, ' ', has no meaning"),
        ("CC(C)(C)(C)C", "character 2, 'C', begins an atom with too many bonds"),
        ("CN(C)(C)C", "character 2, 'N', begins an atom with too many bonds"),
        ("CO[H]O", "character 3, '[', begins an atom with too many bonds"),
        ("Cc", "character 2, 'c', begins an aromatic atom that is in no ring"),
        ("Cc1ccnc1", "character 2, 'c', begins aromatic rings that have no Kekulé form"),
        (" ", "the SMILES is missing"),
    ];
    let model = Svr::new(Kernel::molecule(2).on([0])).fit(Strings::new(["C", "N"]), &[0.0, 1.0]);
    for (smiles, words) in faults {
        let rows = rows_of(&["C", smiles]);
        assert_refused(Kernel::molecule(2).gram(&rows), words);
        assert_refused(Kernel::molecule(2).gram_between(&rows, rows_of(&["C"])), "row 1 (counting");
        assert_refused(model.as_ref().unwrap().predict_values(&rows), "row 1 (counting");
    }
    assert_refused(Kernel::molecule(2).gram(rows_of(&[&"C".repeat(1_000_001)])), "longer than");
}

fn rows_of(smiles: &[&str]) -> Strings {
    Strings::new(smiles)
}

#[test]
fn any_text_is_a_molecule_or_an_error() {
    let pieces = Vec::from_iter("CCCCCCCCCCcnO()12%=:.[]H+é".chars());
    let (mut random, mut valid) = (Random::new(0), 0);
    for _ in 0..3000 {
        let text: String =
            (0..random.below(9)).map(|_| pieces[random.below(pieces.len())]).collect();
        if let Ok(gram) = Kernel::molecule(1).gram(rows_of(&[&text])) {
            assert_eq!(gram.to_vec(), [1.0], "{text}");
            valid += 1;
        }
    }
    assert!(valid > 50);
    let deep = format!("C{}{}", "(C".repeat(30_000), ")".repeat(30_000));
    assert_eq!(between(0, &deep, "CC"), 2.0 / 30_001.0);
}

#[test]
fn atoms_share_what_their_neighbourhoods_add() {
    // With one example, β k(propanol, x) goes to the five neighbourhoods that ethanol shares.
    let model =
        Ridge::new(Kernel::molecule(1)).alpha(1.0).fit(rows_of(&["CCCO"]), &[18.0]).unwrap();
    let explained = model.explain(rows_of(&["[H]OCC", "[Na+]"])).unwrap();
    let atoms = &explained[0].nodes[0];
    assert_eq!(atoms.labels, ["O", "C", "C"]);
    assert_eq!(atoms.starts, [3, 4, 5]);
    assert_close(&atoms.shares, &[2.0, 1.0, 2.0], 1e-9, "ethanol");
    assert_eq!(explained[1].nodes[0].shares, [0.0]);

    let x = Samples::from(rows_of(&["CCO", "CCCCN", "c1ccccc1O", "CC(C)(C)C"]));
    for (text, epsilon) in
        [("2 * molecule() ^ 2 + exp(molecule(radius=0))", 0.1), ("molecule()", 99.0)]
    {
        let model = Svr::new(kernel(text)).epsilon(epsilon).fit(&x, &noise(4, 1)).unwrap();
        for row in model.explain(rows_of(&["CC(C)CO", "[K+]"])).unwrap() {
            let sum = row.intercept + row.nodes[0].shares.iter().sum::<f64>();
            assert_close(&[sum], &[row.value], 1e-9, text);
        }
    }
}

#[test]
fn a_table_knows_smiles_from_other_text() {
    let chosen = |name: &str, cells: &[&str]| {
        let numbers = |name, seed| TableColumn::numbers(name, noise(cells.len(), seed));
        let text = TableColumn::text(name, cells.iter().copied().map(Some));
        let table = Table::new(vec![text, numbers("a", 1), numbers("y", 2)]).unwrap();
        let dataset = Dataset::builder(table).learner(LearnerKind::Ridge).build().unwrap();
        dataset.kernel().to_string()
    };
    let solvents = ["O", "CCO", "CC(C)=O", "c1ccccc1"];
    assert!(chosen("compound", &solvents).contains("on(molecule(radius=2), compound)"));
    assert!(chosen("Solvent SMILES", &solvents.repeat(5)).contains("molecule("));
    assert!(!chosen("solvent", &solvents.repeat(5)).contains("molecule("));
    assert!(!chosen("code", &["CONS", "NO", "CO", "SOS"]).contains("molecule("));
    assert!(!chosen("cabin", &["C85", "B1", "C(", "C23"]).contains("molecule("));
}
