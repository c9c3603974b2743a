//! From a file's text encoding to UTF-8. A byte that does not decode is an error, never a `�`.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mercer::{Error, Result};

/// The bytes that a guess at a code page looks at.
const GUESS_BYTES: usize = 1 << 16;

/// Decodes a file chunk by chunk. While the text is ASCII, the choice of encoding waits.
pub(super) struct Decoder {
    chosen: Option<encoding_rs::Decoder>,
    at_start: bool,
    /// The code page that was guessed, until someone takes it to tell the user.
    pub guessed: Option<&'static str>,
}

impl Decoder {
    pub fn new(label: Option<&str>, magic: &[u8]) -> Result<Self> {
        let encoding = match label {
            Some(label) => Some(by_label(label)?),
            None => utf16_without_mark(magic),
        };
        // A byte-order mark overrules the encoding that the decoder was made for.
        Ok(Self { chosen: encoding.map(Encoding::new_decoder), at_start: true, guessed: None })
    }

    /// Appends `bytes` to `text`. On failure `text` holds all that came before the bad byte, and
    /// the error names the encoding.
    pub fn decode(&mut self, bytes: &[u8], last: bool, text: &mut String) -> Result<(), &str> {
        let at_start = std::mem::take(&mut self.at_start);
        if self.chosen.is_none() && !bytes.is_ascii() {
            self.chosen = Some(match Encoding::for_bom(bytes).filter(|_| at_start) {
                Some((encoding, _)) => encoding.new_decoder(),
                None if is_mostly_utf8(bytes, last) => UTF_8.new_decoder_without_bom_handling(),
                None => {
                    let encoding = guess_code_page(bytes);
                    self.guessed = Some(encoding.name());
                    encoding.new_decoder_without_bom_handling()
                }
            });
        }
        let Some(decoder) = &mut self.chosen else {
            text.push_str(str::from_utf8(bytes).map_err(|_| "ASCII")?);
            return Ok(());
        };
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        text.reserve(room.unwrap_or_default());
        match decoder.decode_to_string_without_replacement(bytes, text, last).0 {
            DecoderResult::InputEmpty => Ok(()),
            _ => Err(decoder.encoding().name()),
        }
    }
}

fn by_label(label: &str) -> Result<&'static Encoding> {
    // Python's and Windows' names for encodings that the web calls something else.
    let lower = label.to_ascii_lowercase();
    let known = match lower.as_str() {
        "utf-8-sig" | "utf_8" => "utf-8",
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        "latin-1" | "latin_1" | "ansi" => "windows-1252",
        "mac-roman" | "mac_roman" | "macroman" => "macintosh",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        other => other,
    };
    Encoding::for_label_no_replacement(known.as_bytes()).ok_or_else(|| {
        Error::Data(format!(
            "--encoding {label:?} is unknown; give a name such as utf-8, utf-16, windows-1252, \
             shift_jis or gbk"
        ))
    })
}

/// In UTF-16, every other byte of Latin text is 0.
fn utf16_without_mark(magic: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first| magic.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (0, odd) if 4 * odd > magic.len() => Some(UTF_16LE),
        (even, 0) if 4 * even > magic.len() => Some(UTF_16BE),
        _ => None,
    }
}

/// UTF-8 with a few bad bytes is damaged UTF-8: as a code page, all its accents would be garbled.
fn is_mostly_utf8(bytes: &[u8], last: bool) -> bool {
    let (mut good, mut bad, mut ends_badly) = (0, 0, false);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        ends_badly = !chunk.invalid().is_empty();
        bad += usize::from(ends_badly);
    }
    // The next chunk may complete the last character.
    good >= 2 * (bad - usize::from(ends_badly && !last))
}

fn guess_code_page(bytes: &[u8]) -> &'static Encoding {
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..bytes.len().min(start + GUESS_BYTES)], false);
    detector.guess(None, Utf8Detection::Deny)
}
