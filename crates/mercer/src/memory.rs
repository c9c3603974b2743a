//! How much memory there is, so that what cannot fit is refused before it is allocated.

use std::path::Path;
use std::sync::OnceLock;

use crate::{Error, Result};

/// Where the system does not say, a budget is made for a small machine, and only what would not fit
/// a large one is refused.
const SMALL_MACHINE: u64 = 8 << 30;
const LARGE_MACHINE: u64 = 256 << 30;

/// The memory of the machine, or of the container or batch job if that is less.
pub(crate) fn total() -> usize {
    known_or(LARGE_MACHINE)
}

/// The bytes of kernel values that a fit may keep unless told otherwise.
pub(crate) fn default_budget() -> usize {
    known_or(SMALL_MACHINE) / 4
}

fn known_or(assumed: u64) -> usize {
    known().unwrap_or(assumed).try_into().unwrap_or(usize::MAX)
}

fn known() -> Option<u64> {
    static KNOWN: OnceLock<Option<u64>> = OnceLock::new();
    *KNOWN.get_or_init(|| least_limit(|path| std::fs::read_to_string(path).ok()))
}

/// The least of Linux's memory and the limits on the process's control group and those above it.
fn least_limit(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let machine = read(Path::new("/proc/meminfo")).and_then(|text| {
        let line = text.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
        line.split_whitespace().next()?.parse::<u64>().ok()?.checked_mul(1024)
    });
    let groups = read(Path::new("/proc/self/cgroup")).unwrap_or_default();
    let mut limits = Vec::from_iter(machine);
    // Version 2 has one tree, and version 1 a tree for each controller.
    for (marker, root, file) in [
        ("::/", "/sys/fs/cgroup", "memory.max"),
        (":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
    ] {
        let own = groups.lines().find_map(|line| line.split_once(marker)).unwrap_or_default().1;
        let texts = Path::new(own).ancestors().map(|at| read(&Path::new(root).join(at).join(file)));
        limits.extend(texts.filter_map(|text| text?.trim().parse::<u64>().ok()));
    }
    limits.into_iter().min()
}

/// Refuses `what` if its `bytes` exceed the machine's memory. `remedy` says what to do instead.
pub fn reserve(bytes: f64, what: &str, remedy: &str) -> Result<()> {
    if bytes <= total() as f64 {
        return Ok(());
    }
    let (needed, present) = (size_in_words(bytes), size_in_words(total() as f64));
    let has = if known().is_some() { "has" } else { "is taken to have at most" };
    Err(Error::TooLarge(format!(
        "{what} needs {needed}, and this machine {has} {present}; {remedy}"
    )))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_given(files: &[(&str, &str)]) -> Option<u64> {
        least_limit(|path| Some(files.iter().find(|file| Path::new(file.0) == path)?.1.into()))
    }

    #[test]
    fn the_least_limit_above_the_process_counts() {
        let machine = ("/proc/meminfo", "MemTotal:  100 kB\nMemFree:  1 kB\n");
        assert_eq!(limit_given(&[]), None);
        assert_eq!(limit_given(&[machine]), Some(102_400));
        assert_eq!(limit_given(&[machine, ("/sys/fs/cgroup/memory.max", "900\n")]), Some(900));
        let job = [
            machine,
            ("/proc/self/cgroup", "0::/jobs/7/step\n"),
            ("/sys/fs/cgroup/jobs/7/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/jobs/7/memory.max", "500\n"),
            ("/sys/fs/cgroup/jobs/8/memory.max", "1\n"),
        ];
        assert_eq!(limit_given(&job), Some(500));
        let older = [
            machine,
            ("/proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n"),
            ("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "300\n"),
        ];
        assert_eq!(limit_given(&older), Some(300));
    }
}
