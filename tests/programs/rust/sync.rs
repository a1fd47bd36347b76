// expect cpp20: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D BUG=1: race=yes assert_fails=yes hang=yes

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{mpsc, Arc, Barrier, Condvar, Mutex, OnceLock, RwLock};
use std::thread;
use std::time::{Duration, Instant};

extern "C" {
    fn __VERIFIER_nondet_bool() -> bool;
}

fn both(first: impl FnOnce() + Send, second: impl FnOnce()) {
    thread::scope(|scope| {
        scope.spawn(first);
        second();
    });
}

fn condition() {
    let shared = Arc::new((Mutex::new(false), Condvar::new()));
    let other = Arc::clone(&shared);
    let thread = thread::spawn(move || {
        *other.0.lock().unwrap() = true;
        if !cfg!(BUG) {
            other.1.notify_one();
        }
    });
    drop(shared.1.wait_while(shared.0.lock().unwrap(), |ready| !*ready));
    thread.join().unwrap();
}

fn read_write_lock() {
    let lock = RwLock::new(0);
    both(|| *lock.write().unwrap() += 2, || assert_eq!(*lock.read().unwrap() % 2, 0));
}

fn once() {
    let cell = OnceLock::new();
    both(|| drop(cell.set(1)), || assert!(*cell.get_or_init(|| 2) == 2 || !cfg!(BUG)));
}

fn barrier() {
    let barrier = Barrier::new(2);
    both(|| drop(barrier.wait()), || drop(barrier.wait()));
}

fn timeout() {
    let (_sender, receiver) = mpsc::channel::<i32>();
    let start = Instant::now();
    assert!(receiver.recv_timeout(Duration::from_secs(1)).is_err());
    assert!(start.elapsed() >= Duration::from_secs(1));
}

fn library() {
    thread_local!(static NAME: Cell<String> = Cell::new(String::new()));
    let table = HashMap::from([(1, format!("{:.1}", 1.25))]);
    both(|| NAME.set(table[&1].clone()), || println!("{table:?}"));
    assert!(NAME.take().is_empty());
    assert_eq!(thread::available_parallelism().unwrap().get(), 4);
}

fn sleeping_orders_nothing() {
    static mut DATA: i32 = 0;
    let is_done = AtomicBool::new(false);
    both(
        || {
            unsafe { DATA = 1 };
            is_done.store(true, Relaxed);
        },
        || {
            thread::sleep(Duration::from_millis(1));
            if cfg!(BUG) && is_done.load(Relaxed) {
                unsafe { DATA = 2 };
            }
        },
    );
}

fn main() {
    for scenario in [condition, read_write_lock, once, barrier, timeout, library, sleeping_orders_nothing] {
        if unsafe { __VERIFIER_nondet_bool() } {
            return scenario();
        }
    }
}
