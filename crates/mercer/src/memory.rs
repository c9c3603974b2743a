//! How much memory there is, so that what cannot fit is refused before it is allocated.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Error, Result, cancel};

/// Where the system does not say, a budget is made for a small machine, and only what would not fit
/// a large one is refused.
const SMALL_MACHINE: u64 = 8 << 30;
const LARGE_MACHINE: u64 = 256 << 30;

/// Less than this is never refused, which spares small calls the time of asking the system.
const ALWAYS_GRANTED: f64 = (1 << 20) as f64;
/// The share of the free address space that one thing may take. The rest is for its buffers.
const SHARE_OF_ADDRESS_SPACE: f64 = 0.85;
/// The address space that is kept free for each thread's own buffers. For products of matrices,
/// faer maps twice the processor's last cache, which is commonly 32 MB.
const BUFFERS_OF_A_THREAD: usize = 80 << 20;

/// The bytes of kernel values that a fit may keep: those `wanted`, or else a quarter of the memory.
pub(crate) fn budget(wanted: Option<usize>) -> usize {
    let budget = wanted.unwrap_or(machine_or(SMALL_MACHINE) / 4).min(machine_or(LARGE_MACHINE));
    let Some(free) = address_space_for_data() else { return budget };
    // In whole powers of two, so that the next fit most likely gets the same budget and result.
    let free: usize = free.checked_ilog2().map_or(0, |power| 1 << power);
    budget.min(free / if wanted.is_some() { 2 } else { 4 })
}

/// Refuses `what` if its `bytes` exceed the machine's memory, or what `ulimit` leaves of it.
/// `remedy` says what to do instead.
pub fn reserve(bytes: f64, what: &str, remedy: &str) -> Result<()> {
    if bytes <= ALWAYS_GRANTED {
        return Ok(());
    }
    let total = machine_or(LARGE_MACHINE) as f64;
    let free = address_space_for_data().map(|free| SHARE_OF_ADDRESS_SPACE * free as f64);
    let (present, holder) = match free {
        Some(free) if free < total => (free, "this process's limit (ulimit) leaves"),
        _ if machine().is_some() => (total, "this machine has"),
        _ => (total, "this machine is taken to have at most"),
    };
    if bytes <= present {
        return Ok(());
    }
    let (needed, present) = (size_in_words(bytes), size_in_words(present));
    Err(Error::TooLarge(format!("{what} needs {needed}, and {holder} {present}; {remedy}")))
}

/// Refuses a fit if `ulimit` leaves no room even for its threads' buffers.
pub(crate) fn require_room_to_work() -> Result<()> {
    if address_space_for_data() != Some(0) {
        return Ok(());
    }
    let needed = size_in_words(BUFFERS_OF_A_THREAD as f64);
    Err(Error::TooLarge(format!(
        "a fit needs {needed} for each thread, and this process's limit (ulimit) leaves less; \
         raise the limit"
    )))
}

fn address_space_for_data() -> Option<usize> {
    let threads = if cancel::is_worker() { rayon::current_num_threads() } else { 1 };
    Some(free_address_space()?.saturating_sub(threads * BUFFERS_OF_A_THREAD))
}

/// What the process may still map under `ulimit -v`, if that is set. It is asked anew each time,
/// since both the limit and the use of it change.
pub(crate) fn free_address_space() -> Option<usize> {
    let limit = address_space_limit()?;
    let used = of_this_process(|process| Some(process.virtual_memory())).unwrap_or(0);
    limit.saturating_sub(used).try_into().ok()
}

/// Linux is the one system here that enforces the limit.
#[cfg(target_os = "linux")]
fn address_space_limit() -> Option<u64> {
    rlimit::Resource::AS.get_soft().ok().filter(|&limit| limit != rlimit::INFINITY)
}

#[cfg(not(target_os = "linux"))]
fn address_space_limit() -> Option<u64> {
    None
}

fn machine_or(assumed: u64) -> usize {
    machine().unwrap_or(assumed).try_into().unwrap_or(usize::MAX)
}

/// The memory of the machine, or of the container or batch job if that is less.
fn machine() -> Option<u64> {
    static MACHINE: OnceLock<Option<u64>> = OnceLock::new();
    *MACHINE.get_or_init(|| {
        let mut system = System::new().ok()?;
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let groups = [system.cgroup_limits(), of_this_process(Process::cgroup_limits)];
        let limits = groups.into_iter().flatten().map(|limits| limits.total_memory);
        limits.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
    })
}

fn of_this_process<T>(read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
    let (id, mut system) = (sysinfo::get_current_pid().ok()?, System::new().ok()?);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    read(system.process(id)?)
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_memory_is_within_what_linux_says_of_the_machine_and_the_container() {
        let first_number = |path| {
            let text = std::fs::read_to_string(path).ok()?;
            text.split_whitespace().find_map(|word| word.parse::<u64>().ok())
        };
        let installed = 1024 * first_number("/proc/meminfo").unwrap();
        let container = first_number("/sys/fs/cgroup/memory.max").unwrap_or(installed);
        assert!((1 << 20..=installed.min(container)).contains(&machine().unwrap()));
    }
}
