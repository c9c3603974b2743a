//! Ctrl-C.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::failure;

/// How long the work has to notice Ctrl-C and tidy up. A read from a silent pipe never notices.
const GRACE: Duration = Duration::from_millis(700);

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C ask the work to stop, and end the process if it does not, after `tidy_up`.
pub(crate) fn watch(tidy_up: fn()) {
    // This fails only where a handler is in place already, which will then do.
    let _ = ctrlc::set_handler(move || {
        REQUESTED.store(true, Ordering::Relaxed);
        std::thread::sleep(GRACE);
        tidy_up();
        let _ = writeln!(io::stderr(), "error: interrupted");
        std::process::exit(failure::INTERRUPTED.into());
    });
}

pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Fails once Ctrl-C has been pressed. A command's own long loops call this.
pub(crate) fn check() -> mercer::Result<()> {
    if requested() { Err(mercer::Error::Cancelled) } else { Ok(()) }
}
