//! Stopping a long computation part of the way through, as Ctrl-C asks.
//!
//! Every loop whose length depends on the input passes a *checkpoint* many times a second. If the
//! thread's poll function says to stop, the checkpoint unwinds the stack as a panic would, but in
//! silence, and the caller catches [`Interrupted`]. So no signature has to mention stopping.
//!
//! In return, code that changes something which outlives the call must leave it valid at every
//! checkpoint, including those in the methods of [`Contour`](crate::Contour). The simple way is to
//! compute first, and to store the result afterwards.
//!
//! A parallel loop over many items also needs rayon's `panic_fuse`. Without it, every item that is
//! left is started and unwound, which can take as long as finishing them.

use std::cell::Cell;

/// A function that tells whether the thread should stop.
pub type Poll = fn() -> bool;

/// The payload with which a checkpoint unwinds.
pub struct Interrupted;

/// The steps that [`checkpoint_after`] lets pass between two polls. With fewer, polling slows small
/// calls; with more, a loop of slow steps stops late.
const STEPS_PER_POLL: usize = 4096;

thread_local! {
    static POLL: Cell<Option<Poll>> = const { Cell::new(None) };
    static STEPS: Cell<usize> = const { Cell::new(0) };
}

/// Sets this thread's poll function, and returns the one before. A thread with none never stops.
pub fn replace_poll(poll: Option<Poll>) -> Option<Poll> {
    POLL.replace(poll)
}

/// Unwinds if this thread should stop. It may read the clock, so it suits a loop whose rounds take
/// microseconds or more.
///
/// ```
/// use shapekin_geometry::interrupt::{Interrupted, checkpoint, replace_poll};
///
/// checkpoint(); // With no poll function, nothing happens.
/// replace_poll(Some(|| true));
/// assert!(std::panic::catch_unwind(checkpoint).unwrap_err().is::<Interrupted>());
/// ```
pub fn checkpoint() {
    if POLL.get().is_some_and(|should_stop| should_stop()) {
        std::panic::resume_unwind(Box::new(Interrupted));
    }
}

/// A checkpoint for work that is usually brief. It counts `steps`, such as vertices visited, and
/// polls only when enough have added up.
pub fn checkpoint_after(steps: usize) {
    let total = STEPS.get() + steps;
    if total < STEPS_PER_POLL {
        STEPS.set(total);
    } else {
        // The count stays high if this unwinds, so a thread that is stopping polls again at once.
        STEPS.set(STEPS_PER_POLL);
        checkpoint();
        STEPS.set(0);
    }
}
