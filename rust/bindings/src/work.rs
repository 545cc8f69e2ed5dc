//! Running Rust without the GIL. Python cuts long jobs into chunks, and so notices Ctrl-C.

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

/// As `serial`, inside the thread pool. Any job that uses rayon must run here.
pub fn parallel<T: Send>(py: Python, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = pool(py)?;
    serial(py, || pool.install(job))
}

/// This process's pool: threads do not survive a fork. The GIL keeps a fork from copying a held lock.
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
