//! Running Rust without the GIL, and stopping it when a signal handler raises, as Ctrl-C's does.
//!
//! Python runs signal handlers on its main thread alone, and only when that thread asks. So while a
//! job of the main thread runs, the thread asks at intervals. If a handler raises, the job unwinds
//! from its next checkpoint, and the handler's exception is raised in place of a result. The jobs
//! of other threads are never stopped.

use crate::pools::{Caller, STOP_MAIN_POOL, pool};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPool;
use shapekin_geometry::interrupt::replace_poll;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

/// The time between two checks for signals. Each takes the GIL, which a busy thread may keep for
/// 5 ms, so a shorter interval slows the job; a longer one delays Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

thread_local! {
    /// When this thread's serial job next checks for signals.
    static NEXT_CHECK: Cell<Option<Instant>> = const { Cell::new(None) };
    /// What a signal handler raised during this thread's serial job.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
    /// Whether this thread is waiting for a job in the main thread's pool.
    static IS_WAITING: Cell<bool> = const { Cell::new(false) };
    /// The process in which this thread last asked whether it is the main one, and the answer. A
    /// thread that forks becomes the child's main thread.
    static IS_MAIN: Cell<Option<(u32, bool)>> = const { Cell::new(None) };
}

/// Runs `job` on this thread.
pub fn serial<T: Send>(py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    NEXT_CHECK.set(Some(Instant::now() + SIGNAL_INTERVAL));
    replace_poll(Some(has_handler_raised));
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(job)));
    replace_poll(None);
    match RAISED.take() {
        Some(error) => Err(error),
        None => report_panic(outcome),
    }
}

/// The poll function of a serial job.
fn has_handler_raised() -> bool {
    if NEXT_CHECK.get().is_some_and(|due| Instant::now() < due) {
        return false;
    }
    if let Err(error) = check_signals() {
        RAISED.set(Some(error));
        return true;
    }
    NEXT_CHECK.set(Some(Instant::now() + SIGNAL_INTERVAL));
    false
}

/// Runs the handlers of any signals that have arrived. It does nothing on a thread other than the
/// main one, or while Python shuts down.
fn check_signals() -> PyResult<()> {
    // A handler may call Rust that is not a job, where nothing would catch an interruption.
    let poll = replace_poll(None);
    let outcome = Python::try_attach(|py| py.check_signals());
    replace_poll(poll);
    outcome.unwrap_or(Ok(()))
}

/// Like `serial`, but inside a thread pool. Any job that uses rayon must run here, because rayon's
/// global pool would hang after a fork.
pub fn parallel<T: Send>(py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    // A signal handler's own job must not queue behind the job that it has interrupted.
    if IS_WAITING.get() || !is_main_thread(py)? {
        let pool = pool(py, Caller::OtherThread)?;
        return serial(py, || pool.install(job));
    }
    let pool = pool(py, Caller::MainThread)?;
    let (sender, receiver) = sync_channel(1);
    STOP_MAIN_POOL.store(false, Relaxed);
    IS_WAITING.set(true);
    // The scope ends only when the job has, so nothing that the job borrows is freed under it.
    let outcome = py.detach(move || {
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(job)))));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(outcome) => return Ok(outcome),
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the job always answers"),
                    Err(RecvTimeoutError::Timeout) => {
                        check_signals().inspect_err(|_| STOP_MAIN_POOL.store(true, Relaxed))?;
                    }
                }
            }
        })
    });
    IS_WAITING.set(false);
    outcome.and_then(report_panic)
}

/// A pool that no other job is using, to which a serial job may hand a short piece of its work.
/// Only the main thread has one.
pub fn idle_pool(py: Python) -> PyResult<Option<&'static ThreadPool>> {
    if IS_WAITING.get() || !is_main_thread(py)? {
        return Ok(None);
    }
    STOP_MAIN_POOL.store(false, Relaxed);
    Ok(Some(pool(py, Caller::MainThread)?).filter(|pool| pool.current_num_threads() > 1))
}

fn is_main_thread(py: Python) -> PyResult<bool> {
    let process = std::process::id();
    if let Some((asked_in, is_main)) = IS_MAIN.get()
        && asked_in == process
    {
        return Ok(is_main);
    }
    let threading = py.import("threading")?;
    let main_ident = threading.call_method0("main_thread")?.getattr("ident")?;
    let is_main = main_ident.eq(threading.call_method0("get_ident")?)?;
    IS_MAIN.set(Some((process, is_main)));
    Ok(is_main)
}

/// Turns a panic into a RuntimeError, which `except Exception` catches.
fn report_panic<T>(outcome: thread::Result<T>) -> PyResult<T> {
    outcome.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text
            .or(panic.downcast_ref::<&str>().copied())
            .unwrap_or("unknown");
        PyRuntimeError::new_err(format!("a fault in shapekin; please report it: {cause}"))
    })
}
