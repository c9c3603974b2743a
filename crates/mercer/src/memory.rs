//! How much memory there is, so that what cannot fit is refused before it is allocated.

use std::sync::OnceLock;

use crate::{Error, Result};

/// Assumed where the system does not say.
const ASSUMED_BYTES: usize = 8 << 30;

/// The memory of the machine, or of the container if that is less.
pub(crate) fn total() -> usize {
    static TOTAL: OnceLock<usize> = OnceLock::new();
    *TOTAL.get_or_init(|| {
        let read = |path| std::fs::read_to_string(path).ok();
        let machine = read("/proc/meminfo").and_then(|text| {
            let line = text.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
            line.split_whitespace().next()?.parse::<usize>().ok()?.checked_mul(1024)
        });
        ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
            .into_iter()
            .filter_map(|path| read(path)?.trim().parse().ok())
            .chain(machine)
            .min()
            .unwrap_or(ASSUMED_BYTES)
    })
}

/// The bytes of kernel values that a fit may keep unless told otherwise.
pub(crate) fn default_budget() -> usize {
    total() / 4
}

/// Refuses `what` if its `bytes` exceed the machine's memory. `remedy` says what to do instead.
pub fn reserve(bytes: f64, what: &str, remedy: &str) -> Result<()> {
    if bytes <= total() as f64 {
        return Ok(());
    }
    let (needed, present) = (size_in_words(bytes), size_in_words(total() as f64));
    Err(Error::TooLarge(format!("{what} needs {needed}, and this machine has {present}; {remedy}")))
}

/// A number of bytes as a person would say it, such as "76 GB".
pub(crate) fn size_in_words(bytes: f64) -> String {
    let units = [("PB", 1e15), ("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, size)| bytes >= size) {
        _ if bytes >= 1e18 => format!("{bytes:.1e} bytes"),
        Some((unit, size)) if bytes < 10.0 * size => format!("{:.1} {unit}", bytes / size),
        Some((unit, size)) => format!("{:.0} {unit}", bytes / size),
        None => format!("{bytes:.0} bytes"),
    }
}
