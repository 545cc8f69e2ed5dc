//! Running Rust without the GIL. A job cannot be interrupted, so Python cuts long jobs into batches
//! and checks for Ctrl-C between them.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

/// Runs `job` on this thread. A panic becomes a RuntimeError, which `except Exception` catches.
pub fn serial<T: Send>(py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| catch_unwind(AssertUnwindSafe(job)))
        .map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("unknown");
            PyRuntimeError::new_err(format!("a fault in shapekin; please report it: {cause}"))
        })
}

/// Like `serial`, but inside the thread pool. Any job that uses rayon must run here, because
/// rayon's global pool would hang after a fork.
pub fn parallel<T: Send>(py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = pool(py)?;
    serial(py, || pool.install(job))
}

/// This process's thread pool, which is made again after a fork because threads do not survive one.
/// Holding the GIL keeps a fork from copying the lock while it is held.
fn pool(_gil: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut current = POOL.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let process = std::process::id();
    if let Some((owner, pool)) = *current
        && owner == process
    {
        return Ok(pool);
    }
    let threads = std::env::var("SHAPEKIN_THREADS")
        .ok()
        .and_then(|count| count.parse().ok());
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(current.insert((process, Box::leak(Box::new(pool)))).1)
}
