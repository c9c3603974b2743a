//! A file's bytes, decompressed, with a look at the first of them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use mercer::{Error, Result};
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge;

use super::limits::LARGEST_HELD_FILE;

/// Enough bytes to tell any binary format by.
const MAGIC_BYTES: u64 = 16;

/// Downloads are sometimes compressed twice. More layers than this are not data.
const MOST_LAYERS: usize = 3;

/// The largest window that an xz file may ask for, in kB. `xz -9` needs 65 MB.
const XZ_MEMORY_KB: u32 = 1 << 20;

type Bytes = Box<dyn Read + Send>;

pub(super) struct Source {
    /// What messages call the file.
    pub name: String,
    /// Where the same bytes can be read in any order, if they lie uncompressed in a plain file.
    pub path: Option<PathBuf>,
    magic: Vec<u8>,
    bytes: Bytes,
    compression: Option<&'static str>,
}

/// Runs another crate's decoder. Some of them panic on a damaged file, which becomes an error.
#[cfg(any(feature = "excel", feature = "parquet"))]
pub(super) fn guarded<T>(name: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::Data(format!("{name} is damaged; fetch or save it again"))))
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input", Box::new(io::stdin()));
        }
        let name = path.display().to_string();
        if path.is_dir() {
            return Err(Error::Data(format!("{name} is a folder; name a file inside it")));
        }
        let file = File::open(path).map_err(|e| Error::io(format!("cannot open {name}"), e))?;
        let mut source = Self::new(&name, Box::new(file))?;
        source.path = (path.is_file() && source.compression.is_none()).then(|| path.to_owned());
        Ok(source)
    }

    pub fn new(name: &str, bytes: Bytes) -> Result<Self> {
        let mut source =
            Self { name: name.into(), path: None, magic: Vec::new(), bytes, compression: None };
        for _ in 0..=MOST_LAYERS {
            let mut magic = Vec::new();
            source.read_onto(&mut magic, MAGIC_BYTES)?;
            let rest = std::mem::replace(&mut source.bytes, Box::new(io::empty()));
            let whole: Bytes = Box::new(Cursor::new(magic.clone()).chain(rest));
            // Each decoder reads on through every member, as bgzip and parallel tools write many.
            let (compression, bytes): (_, Bytes) = match magic.as_slice() {
                [0x1f, 0x8b, ..] => {
                    ("gzip", Members::boxed(whole, GzDecoder::new, GzDecoder::into_inner))
                }
                [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..]
                | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => {
                    ("bzip2", Members::boxed(whole, BzDecoder::new, BzDecoder::into_inner))
                }
                [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                    let whole = BufReader::new(whole);
                    ("xz", Box::new(lzma_rust2::XzReader::new_mem_limit(whole, true, XZ_MEMORY_KB)))
                }
                [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                    ("zstd", Box::new(zstd::Decoder::new(whole).map_err(|e| source.failure(e))?))
                }
                _ => return Ok(Self { magic, bytes: whole, ..source }),
            };
            (source.compression, source.bytes) = (Some(compression), bytes);
        }
        Err(Error::Data(format!("{name} is compressed over {MOST_LAYERS} times; unpack it first")))
    }

    /// The first few bytes, which are still to be read.
    pub fn magic(&self) -> &[u8] {
        &self.magic
    }

    /// Appends `count` bytes, or fewer if the file ends, and returns how many.
    pub fn read_onto(&mut self, buffer: &mut Vec<u8>, count: u64) -> Result<usize> {
        self.bytes.by_ref().take(count).read_to_end(buffer).map_err(|cause| self.failure(cause))
    }

    /// All the bytes, for a format that keeps its table of contents at the end.
    #[cfg_attr(not(any(feature = "excel", feature = "parquet")), allow(dead_code))]
    pub fn read_whole(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.read_onto(&mut bytes, LARGEST_HELD_FILE + 1)? as u64 > LARGEST_HELD_FILE {
            return Err(Error::TooLarge(format!(
                "{} would have to be held whole, and is over {} GiB; unpack it, or save it as CSV",
                self.name,
                LARGEST_HELD_FILE >> 30
            )));
        }
        Ok(bytes)
    }

    fn failure(&self, cause: io::Error) -> Error {
        let in_zstd = cause.get_ref().and_then(|inner| inner.downcast_ref::<zstd::Error>());
        match self.compression {
            _ if in_zstd.is_some_and(|e| e.is(ZSTD_error_frameParameter_windowTooLarge)) => {
                Error::TooLarge(format!(
                    "{} was compressed with a zstd window over the limit of 128 MiB; unpack it \
                     with `zstd -d --long=31`",
                    self.name
                ))
            }
            Some("xz") if cause.kind() == io::ErrorKind::OutOfMemory => Error::TooLarge(format!(
                "{} needs more memory than the limit of {} GiB for xz; unpack it with `xz -d`",
                self.name,
                XZ_MEMORY_KB >> 20
            )),
            Some(kind) if cause.raw_os_error().is_none() => Error::Data(format!(
                "{} is damaged or cut short ({kind}: {cause}); fetch or save it again",
                self.name
            )),
            _ => Error::io(format!("cannot read {}", self.name), cause),
        }
    }
}

/// Compressed members, one after another. Zeros after a member are padding, which tapes and block
/// devices add and `gzip` ignores.
struct Members<D> {
    decoder: Option<D>,
    open: fn(BufReader<Bytes>) -> D,
    close: fn(D) -> BufReader<Bytes>,
}

impl<D: Read + Send + 'static> Members<D> {
    fn boxed(
        bytes: Bytes,
        open: fn(BufReader<Bytes>) -> D,
        close: fn(D) -> BufReader<Bytes>,
    ) -> Bytes {
        Box::new(Self {
            decoder: Some(open(BufReader::with_capacity(1 << 15, bytes))),
            open,
            close,
        })
    }
}

impl<D: Read> Read for Members<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(mut rest) = self.decoder.take().map(self.close) else { break };
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            self.decoder = (!rest.fill_buf()?.is_empty()).then(|| (self.open)(rest));
        }
        Ok(0)
    }
}
