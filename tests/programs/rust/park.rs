// `park` may return for no reason, so it needs a loop.
//
// expect cpp20: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D NO_LOOP=1: assert_fails=yes
// expect cpp20 -D NO_UNPARK=1: hang=yes

use std::sync::atomic::{AtomicBool, Ordering::*};
use std::thread;

static IS_READY: AtomicBool = AtomicBool::new(false);

fn main() {
    let waiter = thread::spawn(|| {
        while !IS_READY.load(Acquire) {
            thread::park();
            if cfg!(NO_LOOP) {
                break;
            }
        }
        assert!(IS_READY.load(Acquire));
    });
    IS_READY.store(true, Release);
    if !cfg!(NO_UNPARK) {
        waiter.thread().unpark();
    }
    waiter.join().unwrap();
}
