// A spin lock whose lock does not acquire.
use std::sync::atomic::{AtomicBool, Ordering};

static IS_LOCKED: AtomicBool = AtomicBool::new(false);
static mut COUNTER: u32 = 0;

fn increment() {
    while IS_LOCKED.swap(true, Ordering::Relaxed) {}
    unsafe { COUNTER += 1 };
    IS_LOCKED.store(false, Ordering::Release);
}

fn main() {
    let other = std::thread::spawn(increment);
    increment();
    other.join().unwrap();
    assert!(unsafe { COUNTER } == 2);
}
