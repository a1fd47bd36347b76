// expect cpp20: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D BUG=1: race=yes hang=yes
// expect cpp20 -D PARK=1: hang=yes

use std::sync::mpsc;
use std::thread;

extern "C" {
    fn __VERIFIER_nondet_bool() -> bool;
}

static mut DATA: i32 = 0;

fn a_message_orders_what_came_before() {
    let (sender, receiver) = mpsc::channel();
    let thread = thread::spawn(move || {
        unsafe { DATA = 1 };
        sender.send(()).unwrap();
        if cfg!(BUG) {
            unsafe { DATA = 1 };
        }
    });
    receiver.recv().unwrap();
    assert_eq!(unsafe { DATA }, 1);
    assert!(receiver.recv().is_err());
    thread.join().unwrap();
}

fn a_full_channel_blocks() {
    let (sender, receiver) = mpsc::sync_channel(1);
    let thread = thread::spawn(move || (1..=2).for_each(|number| sender.send(number).unwrap()));
    if !cfg!(BUG) {
        assert_eq!(receiver.recv(), Ok(1));
    }
    thread.join().unwrap();
}

/// The wait for the message can use up the token that was meant for `park`.
#[cfg(PARK)]
fn main() {
    let (sender, receiver) = mpsc::channel();
    let main = thread::current();
    thread::spawn(move || {
        main.unpark();
        sender.send(()).unwrap();
    });
    receiver.recv().unwrap();
    thread::park();
}

#[cfg(not(PARK))]
fn main() {
    if unsafe { __VERIFIER_nondet_bool() } {
        a_message_orders_what_came_before()
    } else {
        a_full_channel_blocks()
    }
}
