//! Finds the files of a set of graphs, in a folder or an archive.

use std::path::Path;

use mercer::internal::listed;
use mercer::{Error, Result};

use super::part::Part;
use super::{EDGES, OWNERS};
use crate::read::limits::excerpt;
use crate::read::lines::Lines;
use crate::read::source::Source;
use crate::read::{Format, ReadOptions};

/// Files that a set may have, and that its kernels have no use for if they are left unread.
const EXTRAS: [&str; 4] = ["edge_labels", "edge_attributes", "node_attributes", "graph_attributes"];

type Opener<'a> = Box<dyn FnMut(usize) -> Result<Source> + 'a>;

pub(in crate::read) struct Files<'a> {
    /// What messages call the folder or archive.
    name: String,
    /// What the paths of the set's files begin with, as `MUTAG/MUTAG`.
    stem: String,
    /// All the paths in the folder or archive, but for those that have been opened.
    paths: Vec<Option<String>>,
    open: Opener<'a>,
    encoding: Option<String>,
}

/// Whether a file at `path` shows its folder or archive to hold graphs.
pub(in crate::read) fn recognises(path: &str) -> bool {
    stem_of(path, OWNERS).is_some()
}

/// What comes before `_PART.txt` in `path`, if that is its end and it is not a hidden file.
fn stem_of<'a>(path: &'a str, part: &str) -> Option<&'a str> {
    let ending = format!("_{part}.txt");
    let (stem, end) = path.split_at_checked(path.len().checked_sub(ending.len())?)?;
    let is_hidden = stem.rsplit(['/', '\\']).next()?.starts_with('.');
    (end.eq_ignore_ascii_case(&ending) && !is_hidden).then_some(stem)
}

/// The set of graphs in the folder at `path`, or the one whose file of edges that is.
pub(in crate::read) fn in_folder(
    path: &Path,
    options: &ReadOptions,
) -> Result<Option<Files<'static>>> {
    let stem = path.file_name().and_then(|name| stem_of(name.to_str()?, EDGES));
    let folder = match (path.is_dir(), stem) {
        _ if options.format.is_some_and(|format| format != Format::Tu) => return Ok(None),
        (true, _) => path.to_owned(),
        (false, Some(_)) if path.is_file() => path.with_file_name(""),
        _ => return Ok(None),
    };
    let name = path.display().to_string();
    let unlisted = |cause| Error::io(format!("cannot list the files of {name}"), cause);
    let mut paths = Vec::new();
    for entry in folder.join(".").read_dir().map_err(unlisted)? {
        paths.extend(entry.map_err(unlisted)?.file_name().into_string());
    }
    if let Some(stem) = stem.filter(|_| !path.is_dir()) {
        paths.retain(|path| stem_of(path, OWNERS).is_none_or(|other| other == stem));
    }
    if !paths.iter().any(|path| recognises(path)) {
        return Ok(None);
    }
    paths.sort_unstable();
    let places: Vec<_> = paths.iter().map(|file| folder.join(file)).collect();
    Files::new(&name, paths, options, move |at| Source::open(&places[at])).map(Some)
}

impl<'a> Files<'a> {
    /// `open` gives the file at a position in `paths`, of which [`recognises`] knows some.
    pub fn new(
        name: &str,
        paths: Vec<String>,
        options: &ReadOptions,
        open: impl FnMut(usize) -> Result<Source> + 'a,
    ) -> Result<Self> {
        let stems: Vec<_> = paths.iter().filter_map(|path| stem_of(path, OWNERS)).collect();
        let [stem] = stems[..] else {
            return Err(Error::Data(format!(
                "{name} holds several sets of graphs ({}); unpack it if need be, and name the \
                 _A.txt file of one",
                listed(stems.into_iter().map(excerpt), 5)
            )));
        };
        Ok(Self {
            name: name.into(),
            stem: stem.into(),
            paths: paths.into_iter().map(Some).collect(),
            open: Box::new(open),
            encoding: options.encoding.clone(),
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The file `NAME_PART.txt`, if the set has one.
    pub(super) fn open(&mut self, part: &str) -> Result<Option<Part>> {
        let Some(at) = self.position(part) else { return Ok(None) };
        self.paths[at] = None;
        Ok(Some(Part(Lines::new((self.open)(at)?, self.encoding.as_deref())?)))
    }

    pub(super) fn require(&mut self, part: &str) -> Result<Part> {
        self.open(part)?.ok_or_else(|| {
            let file = excerpt(&format!("{}_{part}.txt", self.stem));
            Error::Data(format!("{} lacks {file}, which every set of graphs has", self.name))
        })
    }

    pub(super) fn notice_of_unread(&self) -> Option<String> {
        let unread = EXTRAS.iter().filter(|part| self.position(part).is_some());
        let unread = listed(unread.map(|part| part.replace('_', " ")), EXTRAS.len());
        (!unread.is_empty()).then(|| format!("the {unread} in {} are not used", self.name))
    }

    fn position(&self, part: &str) -> Option<usize> {
        let is_it = |path: &String| stem_of(path, part) == Some(&self.stem);
        self.paths.iter().position(|path| path.as_ref().is_some_and(is_it))
    }
}
