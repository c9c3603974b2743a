//! Reads the text of a LIBSVM model. No count in the header is trusted with an allocation.

use std::collections::HashMap;

use mercer::internal::ClassicKernel;
use mercer::{Error, LearnerKind, Result};

use super::number::{finite, quoted, whole};
use super::{DENSITY_MARKS, LibsvmModel, SVM_TYPES, SparseRows};

const KEYS: [&str; 13] = [
    "svm_type",
    "kernel_type",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "probA",
    "probB",
    "prob_density_marks",
    "nr_sv",
];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether a file that begins with `start` is a LIBSVM model.
pub(crate) fn is_libsvm_model(start: &[u8]) -> bool {
    let start = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).trim_ascii_start();
    start.starts_with(b"svm_type") || start.starts_with(b"kernel_type")
}

impl LibsvmModel {
    /// Reads a model file. Like LIBSVM, it ignores whatever follows the last support vector;
    /// unlike LIBSVM, it refuses a file that is cut short.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut lines =
            Lines { rest: bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes), number: 0 };
        let header = Header::read(&mut lines)?;
        let learner = header.one("svm_type", |word| {
            let known = SVM_TYPES.iter().find(|known| known.1 == word);
            known.map(|known| known.0).ok_or_else(|| format!("{} is not an SVM type", quoted(word)))
        })?;
        let (classes, total) = (header.one("nr_class", whole)?, header.one("total_sv", whole)?);
        let classifies = matches!(learner, LearnerKind::Svc | LearnerKind::NuSvc);
        if classes == 0 || (!classifies && classes != 2) {
            return Err(damaged(format!("a model of its type cannot have nr_class {classes}")));
        }
        let (labels, counts) =
            if classifies { header.classes(classes, total)? } else { (vec![], vec![]) };
        let (functions, kernel) = (classes.saturating_mul(classes - 1) / 2, header.kernel()?);
        let rho = header.list("rho", functions, finite)?;
        let prob_a = header.optional("probA", functions, learner != LearnerKind::OneClass)?;
        let prob_b = header.optional("probB", functions, classifies)?;
        if classifies && prob_a.len() != prob_b.len() {
            return Err(damaged("it has only one of probA and probB"));
        }
        let detects = learner == LearnerKind::OneClass;
        let density_marks = header.optional("prob_density_marks", DENSITY_MARKS, detects)?;

        let (mut coefficients, mut vectors) = (SparseRows::new(), SparseRows::new());
        for done in 0..total {
            let line = lines.next()?.ok_or_else(|| {
                damaged(format!("it is cut short, after {done} of its {total} support vectors"))
            })?;
            support_vector(line, classes - 1, kernel, &mut coefficients, &mut vectors)
                .map_err(|why| at_line(lines.number, &why))?;
        }
        let (coefficients, vectors) = (coefficients.finish(classes - 1)?, vectors.finish(0)?);
        Ok(Self {
            learner,
            kernel,
            labels,
            counts,
            rho,
            prob_a,
            prob_b,
            density_marks,
            coefficients,
            vectors,
        })
    }
}

struct Lines<'a> {
    rest: &'a [u8],
    number: usize,
}

impl<'a> Lines<'a> {
    /// The next whole line. LIBSVM ends every line, so one without an end has been cut.
    fn next(&mut self) -> Result<Option<&'a str>> {
        let Some(end) = self.rest.iter().position(|&byte| byte == b'\n') else { return Ok(None) };
        let line = &self.rest[..end];
        (self.rest, self.number) = (&self.rest[end + 1..], self.number + 1);
        str::from_utf8(line).map(Some).map_err(|_| at_line(self.number, "this is not text"))
    }
}

/// The lines above `SV`, by their first word: the line's number, and the rest of it.
struct Header<'a>(HashMap<&'a str, (usize, &'a str)>);

type Parser<T> = fn(&str) -> Result<T, String>;

impl<'a> Header<'a> {
    fn read(lines: &mut Lines<'a>) -> Result<Self> {
        let mut entries = HashMap::new();
        loop {
            let line = lines.next()?.ok_or_else(|| damaged("it is cut short, in its header"))?;
            let line = line.trim_ascii();
            let (key, values) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            let problem = match key {
                "SV" => return Ok(Self(entries)),
                "" => continue,
                _ if !KEYS.contains(&key) => "is not part of a LIBSVM model",
                _ if entries.insert(key, (lines.number, values)).is_some() => "occurs twice",
                _ => continue,
            };
            return Err(at_line(lines.number, &format!("{} {problem}", quoted(key))));
        }
    }

    fn list<T>(&self, key: &str, count: usize, parse: Parser<T>) -> Result<Vec<T>> {
        let &(line, text) =
            self.0.get(key).ok_or_else(|| damaged(format!("it has no {key} line")))?;
        let values: Result<Vec<T>, _> = text.split_ascii_whitespace().map(parse).collect();
        match values.map_err(|why| at_line(line, &why))? {
            values if values.len() == count => Ok(values),
            values => {
                Err(at_line(line, &format!("{key} has {} values, not {count}", values.len())))
            }
        }
    }

    fn one<T>(&self, key: &str, parse: Parser<T>) -> Result<T> {
        Ok(self.list(key, 1, parse)?.remove(0))
    }

    fn optional(&self, key: &str, count: usize, applies: bool) -> Result<Vec<f64>> {
        if applies && self.0.contains_key(key) { self.list(key, count, finite) } else { Ok(vec![]) }
    }

    /// The labels, and how many support vectors each has.
    fn classes(&self, classes: usize, total: usize) -> Result<(Vec<i32>, Vec<usize>)> {
        let labels = self.list("label", classes, |word| {
            word.parse::<i32>().map_err(|_| format!("the label {} is not whole", quoted(word)))
        })?;
        let mut sorted = labels.clone();
        sorted.sort_unstable();
        if let Some(twice) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(damaged(format!("it has the label {} twice", twice[0])));
        }
        let counts = self.list("nr_sv", classes, whole)?;
        if counts.iter().map(|&count| count as u64).sum::<u64>() != total as u64 {
            return Err(damaged(format!("its nr_sv do not add up to its total_sv, {total}")));
        }
        Ok((labels, counts))
    }

    fn kernel(&self) -> Result<ClassicKernel> {
        let (gamma, coef0) = (|| self.one("gamma", finite), || self.one("coef0", finite));
        Ok(match self.one("kernel_type", |word| Ok(word.to_owned()))?.as_str() {
            "linear" => ClassicKernel::Linear,
            "polynomial" => {
                let degree = self.one("degree", whole)? as u32;
                ClassicKernel::Polynomial { degree, gamma: gamma()?, coef0: coef0()? }
            }
            "rbf" => ClassicKernel::Rbf { gamma: gamma()? },
            "sigmoid" => ClassicKernel::Sigmoid { gamma: gamma()?, coef0: coef0()? },
            "precomputed" => ClassicKernel::Precomputed,
            other => return Err(damaged(format!("{} is not a kernel type", quoted(other)))),
        })
    }
}

/// Reads `width` coefficients and then `index:value` pairs.
fn support_vector(
    line: &str,
    width: usize,
    kernel: ClassicKernel,
    coefficients: &mut SparseRows,
    vectors: &mut SparseRows,
) -> Result<(), String> {
    let mut words = line.split_ascii_whitespace();
    for column in 0..width {
        let word = words.next().ok_or_else(|| format!("there are not {width} coefficients"))?;
        coefficients.push(column, finite(word)?);
    }
    let mut last = None;
    for word in words {
        let pair = word.split_once(':');
        let (index, value) = pair.ok_or_else(|| format!("{} is not index:value", quoted(word)))?;
        let index = whole(index)?;
        if last.replace(index) >= Some(index) {
            return Err(format!("index {index} is out of order"));
        }
        if kernel == ClassicKernel::Precomputed && whole(value)? == 0 {
            return Err("training rows are numbered from 1".into());
        }
        vectors.push(index, finite(value)?);
    }
    if kernel == ClassicKernel::Precomputed && last != Some(0) {
        return Err("a precomputed kernel's support vector must be 0:row and no more".into());
    }
    coefficients.end_row();
    vectors.end_row();
    Ok(())
}

fn at_line(line: usize, why: &str) -> Error {
    damaged(format!("on line {line}, {why}"))
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    Error::ModelFile(format!(
        "the LIBSVM model is damaged: {why}; copy it again or train the model again"
    ))
}
