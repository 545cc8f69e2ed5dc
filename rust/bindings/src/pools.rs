//! The two thread pools: one for the jobs of Python's main thread, and one for all other jobs.
//!
//! A pool's threads take pieces of any of its jobs, and cannot tell whose they are. So only a pool
//! that holds one job at a time can stop that job without harm to another.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use shapekin_geometry::interrupt::{Poll, replace_poll};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// While this is set, each thread of the main thread's pool stops at its next checkpoint.
pub static STOP_MAIN_POOL: AtomicBool = AtomicBool::new(false);

/// Whose jobs a pool runs.
#[derive(Clone, Copy)]
pub enum Caller {
    MainThread,
    OtherThread,
}

/// A pool, and the process that its threads run in.
#[derive(Clone, Copy)]
struct StartedPool {
    process: u32,
    pool: &'static ThreadPool,
}

/// The caller's pool. It is made on first use, and again after a fork, which no thread survives.
/// Holding the GIL keeps a fork from copying the lock while it is held.
pub fn pool(_gil: Python, caller: Caller) -> PyResult<&'static ThreadPool> {
    static POOLS: Mutex<[Option<StartedPool>; 2]> = Mutex::new([None; 2]);
    let mut pools = POOLS
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    let process = std::process::id();
    if let Some(started) = pools[caller as usize]
        && started.process == process
    {
        return Ok(started.pool);
    }
    let pool = Box::leak(Box::new(start_pool(caller)?));
    pools[caller as usize] = Some(StartedPool { process, pool });
    Ok(pool)
}

fn start_pool(caller: Caller) -> PyResult<ThreadPool> {
    let threads = std::env::var("SHAPEKIN_THREADS")
        .ok()
        .and_then(|count| count.parse().ok());
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let poll: Option<Poll> = match caller {
        Caller::MainThread => Some(|| STOP_MAIN_POOL.load(Relaxed)),
        Caller::OtherThread => None,
    };
    // This also waits until every thread has started, so a fork cannot copy the locks that a
    // starting thread takes.
    pool.broadcast(|_| replace_poll(poll));
    Ok(pool)
}
