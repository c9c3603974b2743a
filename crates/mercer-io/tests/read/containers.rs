//! Compression, and the formats that declare their columns. `files/make.py` wrote the samples.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::*;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/read/files").join(name)
}

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_member_is_read_and_a_cut_file_is_refused() {
    type Packer = fn(&[u8]) -> Vec<u8>;
    let packers: [Packer; 3] = [gzip, bzip2, |bytes| zstd::encode_all(bytes, 1).unwrap()];
    let files = packers.map(|pack| [pack(b"x,y\n1,a\n"), pack(b"2,b\n")].concat());
    for file in files.into_iter().chain([sample("two-members.csv.xz")]) {
        assert_eq!(shown(&file), "x: 1 2 | y: 'a' 'b'");
        assert_eq!(shown(gzip(&file)), "x: 1 2 | y: 'a' 'b'");
        assert_refused(&file[..file.len() - 3], &["cut short"]);
    }
}

#[test]
#[cfg(feature = "excel")]
fn a_zip_archive_of_one_file_is_that_file() {
    assert_eq!(shown(sample("one.zip")), "x: 1 2 | y: 'a' 'b'");
    assert_refused(sample("two.zip"), &["train.csv", "test.csv", "unpack"]);
}

#[test]
fn zeros_after_a_member_are_padding() {
    for pack in [gzip, bzip2] {
        let file = [pack(b"x,y\n1,a\n"), vec![0; 3], pack(b"2,b\n"), vec![0; 70_000]].concat();
        assert_eq!(shown(&file), "x: 1 2 | y: 'a' 'b'");
        assert_refused([&file[..], b"3,c\n"].concat(), &["damaged"]);
    }
}

#[test]
fn a_zstd_window_past_the_limit_is_named() {
    // A frame's magic number, no flags, a window of 2^28 bytes, and one last block of 4 raw bytes.
    let frame = |window: u8| {
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, (window - 10) << 3, 0x21, 0, 0][..], b"x\n1\n"].concat()
    };
    assert_eq!(shown(frame(20)), "x: 1");
    assert_refused(frame(28), &["128 MiB", "--long"]);
}

#[test]
#[cfg(feature = "excel")]
fn a_zip_archive_may_use_any_common_method_and_any_name() {
    use zip::CompressionMethod::{Bzip2, Stored, Xz, Zstd};
    let archive = |method, names: &[&str]| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in names {
            let settings = zip::write::SimpleFileOptions::default().compression_method(method);
            archive.start_file(*name, settings).unwrap();
            archive.write_all(format!("x,y\n1,{name}\n").as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    for method in [Bzip2, Xz, Zstd] {
        assert_eq!(shown(archive(method, &["licenses.txt"])), "x: 1 | y: 'licenses.txt'");
    }
    let with_notes = archive(Stored, &["README.md", "LICENSE-MIT", "licenses.csv", "Thumbs.db"]);
    assert_eq!(shown(with_notes), "x: 1 | y: 'licenses.csv'");
    assert_refused(archive(Stored, &["licenses.csv", "cars.csv"]), &["2 files"]);
}

#[test]
#[cfg(feature = "excel")]
fn excel() {
    let book = sample("seeds.xlsx");
    let expected = "size: 1.25 _ 3 | day: 2024-02-29 1999-12-31 _ | kind: 'oat' 'rye' 'oat' | \
                    ripe: 'TRUE' 'FALSE' 'TRUE'";
    assert_eq!(shown(&book), expected);
    assert!(notices(&book).contains("--sheet"));
    assert_eq!(as_table(read(&book)).locate(0), "file, row 4");
    assert_eq!(shown_with(&book, &options(|o| o.decimal = Some(','))), expected);
    let sheet = |name: &str| shown_with(&book, &options(|o| o.sheet = Some(name.into())));
    assert_eq!([sheet("2"), sheet("data")], [expected; 2]);
    assert!(sheet("Seeds").contains("no sheet \"Seeds\"; it has \"Cover\", \"Data\""));
    assert_refused(&book[..book.len() / 2], &["damaged"]);
}

#[test]
#[cfg(feature = "parquet")]
fn parquet() {
    let expected = "size: 1.25 _ 3 | day: 2024-02-29 1999-12-31 _ | kind: 'oat' 'rye' 'oat' | \
                    ripe: 'True' 'False' _ | count: 4000000000 0 _ | price: -1.5 _ 300.25 | \
                    seen: 2024-02-29 12:00:00 _ _ | none: _ _ _";
    assert_eq!(shown(sample("seeds.parquet")), expected);
    let mut reader = Reader::open(path("seeds.parquet"), &ReadOptions::default()).unwrap();
    assert_eq!(reader.next_batch(1).unwrap().unwrap().rows(), 1);
    let rest = as_table(reader.next_batch(5).unwrap().unwrap());
    assert!(show(&rest).starts_with("size: _ '3' |") && rest.locate(1).ends_with("row 3"));
    assert!(reader.next_batch(5).unwrap().is_none());
    assert_refused(sample("lists.parquet"), &["column \"x\"", "lists"]);
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_with_a_negative_number_anywhere_in_its_footer_is_read_or_refused() {
    let file = sample("seeds.parquet");
    let outcomes = (file.len() * 3 / 4..file.len()).map(|at| {
        let mut damaged = file.clone();
        damaged[at] ^= 1; // the sign of a zigzag integer
        shown(damaged)
    });
    assert!(outcomes.filter(|shown| shown.contains("a column lies outside the file")).count() > 0);
}

#[test]
fn npy() {
    for name in ["f8.npy", "f2.npy", "i2-big-endian.npy", "f4-fortran.npy"] {
        let file = sample(name);
        assert_eq!(shown(&file), "column 1: 1 4 | column 2: -2 5 | column 3: 3 -6", "{name}");
        let mut reader = open(&file, &ReadOptions::default()).unwrap();
        reader.next_batch(1).unwrap();
        let second = show(&as_table(reader.next_batch(1).unwrap().unwrap()));
        assert_eq!(second, "column 1: '4' | column 2: '5' | column 3: '-6'", "{name}");
        assert_refused(&file[..file.len() - 1], &["cut short"]);
    }
    assert_eq!(
        shown(sample("records.npy")),
        "size: 1.25 _ | day: 2024-02-29 _ | kind: 'épi' 'rye'"
    );
    assert_refused(sample("cube.npy"), &["[1, 1, 1]", "reshape"]);
}

#[test]
fn npy_records_with_padding_odd_names_and_lengths_of_time() {
    let header = b"{'descr': [('gr\xf6\xdfe)', '|i1'), ('', '|V7'), (\"it's [[[[[\", '<i8'), \
                   ('wait', '<m8[ms]'), ('month', '<M8[M]')], 'fortran_order': False, 'shape': (1,), }\n";
    let values = [-3, (1 << 60) + 1, 1500, 649].map(i64::to_le_bytes).concat();
    let length = (header.len() as u16).to_le_bytes();
    let table = as_table(read([&b"\x93NUMPY\x01\0"[..], &length, header, &values].concat()));
    let cells = table.columns().iter().map(|c| format!("{}={}", c.name(), c.spelled(0).unwrap()));
    let expected = ["größe)=-3", "it's [[[[[=1152921504606846977", "wait=1.5", "month=2024-02-01"];
    assert_eq!(cells.collect::<Vec<_>>(), expected);
}

#[test]
fn arff() {
    let header = "% seeds\n@RELATION seeds\n\n@attribute 'seed size' REAL\n@attribute note string\n\
                  @attribute day date \"yyyy-MM-dd\"\n@attribute class {0, 1}\n@data\n";
    let rows = "1.5, 'it\\'s, big', 2024-02-29, 1\n% more\n?,\"b\",?,0 % odd\n{1 c, 3 1}\n{0 2}\n";
    assert_eq!(
        shown(format!("{header}{rows}")),
        "seed size: 1.5 _ 0 2 | note: 'it's, big' 'b' 'c' _ | day: 2024-02-29 _ _ _ | \
         class: '1' '0' '1' '0'"
    );
    assert_refused(format!("{header}1,a\n"), &["line 9", "2 values for 4"]);
    assert_refused(format!("{header}{{4 1}}\n"), &["line 9", "index below 4"]);
    assert_refused(format!("{header}big,a,?,1\n"), &["line 9", "not a number"]);
}

#[test]
fn one_call_reads_a_table_and_refuses_anything_else() {
    let table = mercer_io::read_table("../../examples/data/penguins.csv").unwrap();
    assert_eq!((table.rows(), table.columns()[0].name()), (344, "species"));
    let sequences = mercer_io::read_table("../../examples/data/proteins/member.test.fa");
    assert!(sequences.unwrap_err().to_string().contains("not a table"));
}
